/* A handler of the program's may call exit, fork or dlclose, or jump away. So none may run while its thread
 * holds a lock of the sampler's or of page migration's. The shim does not see these changes of the mask. */
#pragma once

#include <stdint.h>

/* Holds back all signals but faults and the timers' own. Returns the mask to go back to. */
uint64_t pf_signals_block(void);
void pf_signals_restore(uint64_t mask);
