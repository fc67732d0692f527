/* When free memory goes back to the kernel: at once where it exceeds the allowance, to offset what the
 * process grows by, and otherwise by decay. The callers hold no lock, and hooks may run. */
#pragma once

#include "heap/thread.h"

/* Applies that policy, and schedules the worker to go on doing so. It leaves errno alone. */
void pf_release_check(void);

/* At the end of a slow path. Only the outermost one releases. */
static inline void pf_release_if_due(void)
{
    if (PF_UNLIKELY(pf_thread.release_is_due) &&
        atomic_load_explicit(&pf_thread.depth, memory_order_relaxed) == 1)
        pf_release_check();
}

/* Releases what has been free for PF_HEAP_DECAY_MS. */
void pf_release_decay(void);

/* Releases all that it can. Returns whether there was any. */
bool pf_release_all(void);
