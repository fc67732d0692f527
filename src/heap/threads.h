/* Gives each thread a cache at its first allocation, and takes it back when the thread ends. */
#pragma once

#include "heap/state.h"

/* Creates the calling thread's cache. Returns NULL if it is past its destructors, or there is no memory. */
struct pf_tcache *pf_threads_create_cache(void);

/* The calling thread's cache, or NULL if it cannot have one. Call it between pf_tcache_enter and _leave. */
static inline struct pf_tcache *pf_threads_cache(void)
{
    return PF_LIKELY(pf_tcache_is_real(pf_thread.cache)) ? pf_thread.cache : pf_threads_create_cache();
}

/* The same, for a free. libc frees a few blocks in a thread after its destructors, when a new cache would
 * leak. So a thread that only frees gets its cache after more than a few. */
static inline struct pf_tcache *pf_threads_cache_for_free(void)
{
    enum { FEW = 64 };
    return pf_tcache_is_real(pf_thread.cache) || ++pf_thread.frees_without_cache > FEW ? pf_threads_cache()
                                                                                       : NULL;
}

/* In the child of a fork. The other threads' caches are never touched again: they may be in mid-change. */
void pf_tcaches_after_fork(void);
