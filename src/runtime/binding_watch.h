/* The worker's watch over a pinned team, so that a pin never costs anyone a core.
 *
 * It follows changes to the job's mask. Under `auto` it also frees the team's first thread during serial
 * work, where other jobs would have theirs on the same CPU, and all the threads while they wait for their
 * CPUs. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

/* The first thread raises it as it begins and ends each outermost region, so it is odd within one. */
extern __attribute__((visibility("hidden"))) struct pf_region_clock {
    _Alignas(128) atomic_uint ticks;
} pf_region_clock;

static inline void pf_region_clock_set(bool in_region)
{
    unsigned ticks = atomic_load_explicit(&pf_region_clock.ticks, memory_order_relaxed);
    atomic_store_explicit(&pf_region_clock.ticks, (ticks | 1) + 1 + in_region, memory_order_relaxed);
}

/* For a thread that has just been given fewer CPUs than the job has. */
void pf_binding_watch_start(bool is_first_thread);

/* For the report: returns why the team has mostly been free; or else NULL, and puts it back in its places. */
const char *pf_binding_watch_end(void);
void pf_binding_watch_after_fork(void);
