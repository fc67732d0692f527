/* A signal handler of the program's may call exit, fork or dlclose, or longjmp. So signals are blocked while
 * a thread holds a lock of the sampler or of page migration. The shim's interposers do not see these mask
 * changes. */
#pragma once

#include <stdint.h>

/* Blocks all signals except synchronous faults and the timer signal. Returns the previous mask, for
 * pf_signals_restore. */
uint64_t pf_signals_block(void);
void pf_signals_restore(uint64_t mask);
