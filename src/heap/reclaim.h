/* Flushes the caches of other threads, which may be asleep for good.
 *
 * This is an asymmetric Dekker lock. A thread marks itself busy around each use of its cache, with plain
 * stores. The reclaimer points the thread's fast paths at an empty cache, has membarrier fence every CPU, and
 * flushes the real cache if the thread is not busy. A slow path waits until the reclaimer has finished. */
#pragma once

#include "heap/thread_cache.h"

/* Returns once no reclaim is under way. */
void pf_reclaim_wait(void);

/* Around each slow path. They nest. */
static inline void pf_tcache_enter(void)
{
    unsigned depth = atomic_load_explicit(&pf_thread.depth, memory_order_relaxed);
    atomic_store_explicit(&pf_thread.depth, depth + 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (PF_UNLIKELY(atomic_load_explicit(&pf_thread.fast, memory_order_acquire) != pf_thread.cache && !depth))
        pf_reclaim_wait();
}

static inline void pf_tcache_leave(void)
{
    unsigned depth = atomic_load_explicit(&pf_thread.depth, memory_order_relaxed);
    atomic_store_explicit(&pf_thread.depth, depth - 1, memory_order_release);
}

/* Does nothing, and returns false, while the central cache and the caches that it would flush hold at most
 * `allowed` free bytes. Otherwise it flushes the caches that have not been refilled since the last call, and
 * those that hold over 2 MiB. With 0, it flushes all. */
bool pf_reclaim_caches(size_t allowed);
