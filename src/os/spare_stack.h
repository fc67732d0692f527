/* Runs a function on a temporary stack, when the caller's is too small or is about to be remapped. */
#pragma once

#include <stdbool.h>

/* Calls `work` on a new 1 MiB stack; the caller's stack is not written meanwhile. It does not call malloc.
 * Returns false, without the call, if the stack cannot be mapped. */
bool pf_on_spare_stack(void (*work)(void *), void *argument);
