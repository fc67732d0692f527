/* The heap's state for one thread, and the wrappers through which the heap takes its locks. */
#pragma once

#include "base/lock.h"
#include "heap/debug.h"

/* `fast` and `cache` point to the thread's cache, or to an empty placeholder. In the worker they are NULL. */
struct pf_thread_heap {
    struct pf_tcache *_Atomic fast; /* what the fast paths use. See reclaim.h for why it may differ */
    atomic_bool busy;               /* the thread is in a fast path */
    atomic_uint depth;              /* the number of slow paths that it is in */
    struct pf_tcache *cache;

    volatile unsigned locks_held;
    const struct pf_lock *held[PF_HEAP_DEBUG ? 8 : 1]; /* the last few of those, in a debug build */
    bool release_is_due;          /* it has changed an arena by enough to call pf_release_check */
    bool forked_under_lock;       /* a signal handler called fork while this thread held a lock */
    unsigned frees_without_cache; /* see pf_threads_cache_for_free */
    struct pf_span *deferred;     /* see pf_page_heap_free_deferred */
};

extern __attribute__((visibility("hidden"))) PF_THREAD_LOCAL struct pf_thread_heap pf_thread;

/* The locks lie in struct pf_heap in the order in which they must be taken. */
static inline void pf_heap_check_lock_order(const struct pf_lock *lock)
{
    size_t count = pf_thread.locks_held, kept = PF_COUNT(pf_thread.held);
    PF_HEAP_ASSERT(!count || pf_thread.held[(count - 1) % kept] < lock, "a lock is taken out of order", lock);
    pf_thread.held[count % kept] = lock;
}

/* Locks are counted, so that a signal handler can tell that waiting for one would deadlock. */
static inline void pf_heap_lock(struct pf_lock *lock)
{
    PF_IF_DEBUG(pf_heap_check_lock_order(lock));
    pf_thread.locks_held++;
    pf_lock(lock);
}

static inline void pf_heap_unlock(struct pf_lock *lock)
{
    pf_unlock(lock);
    pf_thread.locks_held--;
}
