#include "heap/reclaim.h"

#include "heap/handover.h"
#include "heap/roster.h"
#include "os/process.h"

#include <sys/syscall.h>
#include <unistd.h>

#define MUCH (2 * PF_MIB)
#define TRIFLE (16 * PF_KIB)

/* It guards each cache's `holder`, and is held while caches are emptied. It comes before the heap's other
 * locks. */
static struct pf_lock lock;
static int process;

void pf_reclaim_lock(void)
{
    pf_heap_lock(&lock);
}

void pf_reclaim_unlock(void)
{
    pf_heap_unlock(&lock);
}

void pf_reclaim_wait(void)
{
    pf_reclaim_lock();
    pf_reclaim_unlock();
}

void pf_reclaim_register(struct pf_cache *cache)
{
    pf_reclaim_lock();
    if (!process)
        process = getpid();
    cache->holder =
        (struct pf_holder){.thread = &pf_thread, .process = process, .tid = (int)syscall(SYS_gettid)};
    pf_thread.cache = cache;
    atomic_store_explicit(&pf_thread.fast, cache, memory_order_relaxed);
    pf_reclaim_unlock();
}

void pf_reclaim_unregister(struct pf_cache *cache)
{
    pf_reclaim_lock();
    cache->holder.thread = NULL;
    pf_reclaim_unlock();
}

void pf_reclaim_forget_other_threads(void)
{
    struct pf_holder *own = &pf_thread.cache->holder;
    process = getpid();
    if (own->thread)
        *own = (struct pf_holder){.thread = &pf_thread, .process = process, .tid = process};
}

/* Returns the bytes that those hold which it has chosen. */
static size_t choose(bool all)
{
    size_t total = 0;
    for (struct pf_cache *cache = pf_roster_first(); cache; cache = cache->next) {
        struct pf_holder *holder = &cache->holder;
        if (!holder->thread || holder->process != process)
            continue;
        size_t bytes = pf_cache_held_bytes(cache);
        unsigned refills = atomic_load_explicit(&cache->refills, memory_order_relaxed);
        holder->is_chosen = all || bytes > MUCH || (bytes > TRIFLE && refills == holder->refills_seen);
        holder->refills_seen = refills;
        total += holder->is_chosen ? bytes : 0;
    }
    return total;
}

static bool is_chosen_other(const struct pf_cache *cache)
{
    const struct pf_holder *holder = &cache->holder;
    return holder->thread && holder->process == process && holder->is_chosen && holder->thread != &pf_thread;
}

/* A thread that got its cache during its last destructors has gone without a word, and its storage with it.
 */
static bool divert_others(void)
{
    bool any = false;
    for (struct pf_cache *cache = pf_roster_first(); cache; cache = cache->next) {
        if (!is_chosen_other(cache))
            continue;
        if (syscall(SYS_tgkill, process, cache->holder.tid, 0) != 0) {
            cache->holder.thread = NULL;
            continue;
        }
        atomic_store_explicit(&cache->holder.thread->fast, &pf_no_cache_yet, memory_order_relaxed);
        any = true;
    }
    return any;
}

static void empty_others(void)
{
    if (!pf_os_may_fence_threads() || !divert_others())
        return;
    bool is_fenced = pf_os_fence_threads();
    for (struct pf_cache *cache = pf_roster_first(); cache; cache = cache->next) {
        if (!is_chosen_other(cache))
            continue;
        struct pf_thread_heap *thread = cache->holder.thread;
        if (is_fenced && !atomic_load_explicit(&thread->busy, memory_order_acquire) &&
            !atomic_load_explicit(&thread->depth, memory_order_acquire))
            pf_cache_empty(cache);
        atomic_store_explicit(&thread->fast, cache, memory_order_release);
    }
}

bool pf_reclaim_caches(size_t allowed)
{
    if (pf_heap_lock_held())
        return false;
    pf_reclaim_lock();
    bool is_due = choose(!allowed) + pf_handover_unused_bytes() > allowed || !allowed;
    if (is_due) {
        empty_others();
        struct pf_cache *own = pf_thread.cache;
        if (own && own->holder.thread && own->holder.is_chosen)
            pf_cache_empty(own);
        for (struct pf_cache *cache = pf_roster_first(); cache; cache = cache->next)
            pf_handover_read_inbox(cache);
    }
    pf_reclaim_unlock();
    pf_spans_give_postponed();
    return is_due;
}
