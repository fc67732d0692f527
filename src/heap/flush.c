#include "heap/flush.h"

#include "heap/central.h"
#include "heap/first_touch.h"
#include "heap/remote_free.h"
#include "heap/sparse.h"
#include "heap/state.h"
#include "os/process.h"

/* Sends the batch at `waiting`, if any, and leaves `next` there. */
static void replace_batch(struct pf_free_batch *waiting, struct pf_free_batch next)
{
    struct pf_free_batch batch = *waiting;
    *waiting = next;
    if (batch.slab)
        pf_remote_free_batch(batch);
}

/* The bin takes no more blocks until its next refill. */
static void flush_bin(struct pf_tcache *cache, unsigned size_class)
{
    struct pf_block *blocks = cache->bins[size_class].top;
    cache->bins[size_class] = (struct pf_bin){0};
    atomic_store_explicit(&cache->is_active[size_class], false, memory_order_relaxed);
    pf_remote_free_list(blocks);
}

void pf_flush_remote_cache(struct pf_tcache *cache)
{
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        replace_batch(&cache->remote_cache[size_class], (struct pf_free_batch){0});
}

void pf_flush_small(struct pf_tcache *cache)
{
    pf_flush_remote_cache(cache);
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        flush_bin(cache, size_class);
}

/* When another thread does this, the bins' blocks go on the remote free list. The second drain frees them,
 * once their slabs are in the central cache. */
void pf_flush_all(struct pf_tcache *cache)
{
    pf_large_cache_flush(&cache->large);
    pf_flush_small(cache);
    pf_remote_drain(cache);
    pf_central_abandon(cache);
    pf_remote_drain(cache);
}

/* These race with the owner on purpose: an old count will do. */
#define RACY __attribute__((no_sanitize("thread"), noinline))

RACY size_t pf_flush_bin_bytes(const struct pf_tcache *cache)
{
    size_t bytes = 0;
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        if (atomic_load_explicit(&cache->is_active[size_class], memory_order_relaxed))
            bytes += (size_t)(pf_bin_limit(size_class) - cache->bins[size_class].room) *
                     pf_class_sizes[size_class];
    return bytes;
}

RACY static size_t remote_cache_bytes(const struct pf_tcache *cache)
{
    size_t bytes = 0;
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        bytes += (size_t)cache->remote_cache[size_class].count * pf_class_sizes[size_class];
    return bytes;
}

size_t pf_flush_cached_bytes(const struct pf_tcache *cache)
{
    return pf_flush_bin_bytes(cache) + remote_cache_bytes(cache) + cache->slabs.unused_bytes +
           cache->large.bytes + cache->remote_bytes;
}

bool pf_flush_is_double_free(const struct pf_span *slab, const struct pf_block *block)
{
    const struct pf_tcache *own = pf_thread.cache;
    const struct pf_tcache *owner = atomic_load_explicit(&slab->owner, memory_order_acquire);
    bool is_own = pf_slab_is_partial_of(slab, own);
    if (!owner || (is_own && !slab->used) ||
        (!pf_tcache_is_real(own) &&
         atomic_load_explicit(&owner->remote_frees, memory_order_relaxed) == (const void *)block))
        return true;
    if (owner == &pf_heap.sparse.owner && !pf_sparse_block_size(slab, block))
        return true;
    const struct pf_free_batch *waiting = &own->remote_cache[slab->size_class];
    return block->key == slab &&
           (pf_blocks_include(own->bins[slab->size_class].top, SIZE_MAX, block) ||
            (waiting->slab == slab && pf_blocks_include(waiting->first, waiting->count, block)) ||
            (is_own ? pf_blocks_include(slab->free, SIZE_MAX, block) : pf_central_is_free(slab, block)));
}

void pf_flush_free(struct pf_tcache *cache, struct pf_span *slab, struct pf_block *block)
{
    enum { SLABS_BETWEEN_FLUSHES = 16 };
    unsigned size_class = slab->size_class;
    block->key = slab;
    if (cache && !pf_tcache_owns(cache, slab)) {
        /* Asked only now, so that a process with one thread never asks the kernel. */
        cache->is_node_bound = pf_os_is_filtered() || pf_first_touch_matters();
        replace_batch(&cache->remote_cache[size_class], pf_free_batch_of(slab, block));
        return;
    }
    pf_remote_free_batch(pf_free_batch_of(slab, block));
    /* While a program frees in bulk, each cached block could pin a huge page. */
    if (cache && cache->slabs_emptied >= SLABS_BETWEEN_FLUSHES) {
        cache->slabs_emptied = 0;
        flush_bin(cache, size_class);
        pf_large_cache_flush(&cache->large);
    }
}
