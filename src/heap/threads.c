#include "heap/threads.h"

#include "heap/flush.h"
#include "heap/page_heap.h"
#include "heap/reclaim.h"
#include "heap/release.h"
#include "heap/remote_free.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How often a thread that starts while there are too many refills each class from the central cache. */
enum { CENTRAL_REFILLS = 32 };

static struct pf_threads_state *const threads = &pf_heap.threads;

static void thread_ends(void *value)
{
    struct pf_tcache *cache = value;
    pf_tcache_enter();
    pf_heap_lock(&threads->lock);
    cache->thread.state = NULL;
    pf_heap_unlock(&threads->lock);

    pf_large_cache_enable(&cache->large, false);
    pf_flush_all(cache);
    pf_thread.fast = pf_thread.cache = &pf_tcache_after_exit;
    pf_page_heap_unbind(&cache->binding);
    pf_remote_close(cache);
    /* A hook may have allocated and freed meanwhile. */
    pf_flush_small(cache);

    pf_heap_lock(&threads->lock);
    cache->next_spare = threads->spare;
    threads->spare = cache;
    threads->count--;
    pf_heap_unlock(&threads->lock);
    pf_release_if_due();
    pf_tcache_leave();
}

static struct pf_tcache *unused_cache(void)
{
    struct pf_tcache *cache = threads->spare;
    if (cache) {
        threads->spare = cache->next_spare;
    } else if ((cache = pf_metadata_alloc(&threads->metadata, sizeof *cache))) {
        cache->next = threads->all;
        threads->all = cache;
    }
    return cache;
}

static void attach(struct pf_tcache *cache)
{
    if (!threads->process)
        threads->process = getpid();
    cache->oversubscribed = ++threads->count > 16 + 4 * pf_heap.page_heap.settings.cpus;
    memset(cache->slabs.made, 0, sizeof cache->slabs.made);
    memset(cache->central_refills_left, cache->oversubscribed ? CENTRAL_REFILLS : 0,
           sizeof cache->central_refills_left);
    cache->is_node_bound = true;
    pf_large_cache_enable(&cache->large,
                          !cache->oversubscribed && !pf_heap.page_heap.settings.shrinks_at_free);
    atomic_store(&cache->remote_frees, NULL);
    cache->thread = (struct pf_tcache_thread){
        .state = &pf_thread, .process = threads->process, .tid = (int)syscall(SYS_gettid)};
    pf_thread.cache = cache;
    atomic_store_explicit(&pf_thread.fast, cache, memory_order_relaxed);
}

struct pf_tcache *pf_threads_create_cache(void)
{
    pf_classes_setup();
    if (pf_thread.cache == &pf_tcache_after_exit)
        return NULL;
    pf_heap_lock(&threads->lock);
    threads->has_exit_key = threads->has_exit_key || pthread_key_create(&threads->exit_key, thread_ends) == 0;
    struct pf_tcache *cache = threads->has_exit_key ? unused_cache() : NULL;
    if (cache)
        attach(cache);
    pf_heap_unlock(&threads->lock);
    /* This may allocate. */
    if (cache)
        pthread_setspecific(threads->exit_key, cache);
    return cache;
}

void pf_tcaches_after_fork(void)
{
    struct pf_tcache_thread *own = &pf_thread.cache->thread;
    int process = threads->process = getpid();
    if (own->state)
        *own = (struct pf_tcache_thread){.state = &pf_thread, .process = process, .tid = process};
    /* If this thread has no cache, the count is one too high, which does no harm. */
    if (!pf_thread.forked_under_lock)
        threads->count = 1;
}
