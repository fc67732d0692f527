#include "heap/reclaim.h"

#include "heap/flush.h"
#include "heap/page_heap.h"
#include "heap/remote_free.h"
#include "heap/state.h"
#include "os/process.h"

#include <sys/syscall.h>
#include <unistd.h>

#define ALWAYS_FLUSH_FROM (2 * PF_MIB)
#define NEVER_FLUSH_UP_TO (16 * PF_KIB)

static struct pf_threads_state *const threads = &pf_heap.threads;

void pf_reclaim_wait(void)
{
    pf_heap_lock(&threads->lock);
    pf_heap_unlock(&threads->lock);
}

/* Returns the bytes that the victims hold. */
static size_t pick_victims(bool all)
{
    size_t total = 0;
    for (struct pf_tcache *cache = threads->all; cache; cache = cache->next) {
        struct pf_tcache_thread *thread = &cache->thread;
        if (!thread->state || thread->process != threads->process)
            continue;
        size_t bytes = pf_flush_cached_bytes(cache);
        unsigned refills = atomic_load_explicit(&cache->refills, memory_order_relaxed);
        thread->is_victim = all || bytes > ALWAYS_FLUSH_FROM ||
                            (bytes > NEVER_FLUSH_UP_TO && refills == thread->refills_seen);
        thread->refills_seen = refills;
        total += thread->is_victim ? bytes : 0;
    }
    return total;
}

static bool is_other_victim(const struct pf_tcache *cache)
{
    const struct pf_tcache_thread *thread = &cache->thread;
    return thread->state && thread->process == threads->process && thread->is_victim &&
           thread->state != &pf_thread;
}

/* Points the victims' fast paths at an empty cache. A thread that got its cache during its last round of
 * destructors ends without giving it back, and its TLS is gone, so each is first checked to be alive. */
static bool divert_others(void)
{
    bool any = false;
    for (struct pf_tcache *cache = threads->all; cache; cache = cache->next) {
        if (!is_other_victim(cache))
            continue;
        if (syscall(SYS_tgkill, threads->process, cache->thread.tid, 0) != 0) {
            cache->thread.state = NULL;
            continue;
        }
        atomic_store_explicit(&cache->thread.state->fast, &pf_tcache_before_first_use, memory_order_relaxed);
        any = true;
    }
    return any;
}

static void flush_others(void)
{
    if (!pf_os_may_fence_threads() || !divert_others())
        return;
    bool is_fenced = pf_os_fence_threads();
    for (struct pf_tcache *cache = threads->all; cache; cache = cache->next) {
        if (!is_other_victim(cache))
            continue;
        struct pf_thread_heap *thread = cache->thread.state;
        if (is_fenced && !atomic_load_explicit(&thread->busy, memory_order_acquire) &&
            !atomic_load_explicit(&thread->depth, memory_order_acquire))
            pf_flush_all(cache);
        atomic_store_explicit(&thread->fast, cache, memory_order_release);
    }
}

bool pf_reclaim_caches(size_t allowed)
{
    if (pf_thread.locks_held)
        return false;
    pf_heap_lock(&threads->lock);
    bool is_due = pick_victims(!allowed) + pf_heap.central.owner.slabs.unused_bytes > allowed || !allowed;
    if (is_due) {
        flush_others();
        struct pf_tcache *own = pf_thread.cache;
        if (own && own->thread.state && own->thread.is_victim)
            pf_flush_all(own);
        for (struct pf_tcache *cache = threads->all; cache; cache = cache->next)
            pf_remote_drain(cache);
    }
    pf_heap_unlock(&threads->lock);
    pf_page_heap_free_deferred();
    return is_due;
}
