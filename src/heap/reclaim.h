/* Takes back what the threads' caches hold, also from threads that wait and will never look.
 *
 * A thread marks itself busy around each use of its cache, with plain stores. The reclaimer points the thread
 * at an empty cache, has the kernel run a memory barrier on every CPU, and empties the real one if the thread
 * is not busy. */
#pragma once

#include "heap/cache.h"

void pf_reclaim_wait(void);

/* Around each call that is no fast path. They nest. */
static inline void pf_cache_enter(void)
{
    unsigned depth = atomic_load_explicit(&pf_thread.depth, memory_order_relaxed);
    atomic_store_explicit(&pf_thread.depth, depth + 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (PF_UNLIKELY(atomic_load_explicit(&pf_thread.fast, memory_order_acquire) != pf_thread.cache && !depth))
        pf_reclaim_wait();
}

static inline void pf_cache_leave(void)
{
    unsigned depth = atomic_load_explicit(&pf_thread.depth, memory_order_relaxed);
    atomic_store_explicit(&pf_thread.depth, depth - 1, memory_order_release);
}

/* Says that the calling thread has this cache from now on, or has it no more. */
void pf_reclaim_register(struct pf_cache *cache);
void pf_reclaim_unregister(struct pf_cache *cache);

/* Does nothing while caches and abandoned slabs hold no more than `allowed` bytes unused. Otherwise it
 * empties the caches of the threads that have not allocated since the last call, and those that hold much;
 * with 0, all. Returns whether it did. */
bool pf_reclaim_caches(size_t allowed);

void pf_reclaim_lock(void);
void pf_reclaim_unlock(void);
/* In the child of a fork, with the lock held. */
void pf_reclaim_forget_other_threads(void);
