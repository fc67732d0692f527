#include "heap/refill.h"

#include "heap/central.h"
#include "heap/page_heap.h"
#include "heap/remote_free.h"
#include "heap/sparse.h"

#include <limits.h>

enum { CENTRAL_BATCH_BYTES = 1024 };

/* A hook may have filled the bin meanwhile. */
static bool fill_bin(struct pf_tcache *cache, unsigned size_class, struct pf_block *blocks, unsigned count)
{
    if (!blocks)
        return false;
    if (cache->bins[size_class].top) {
        pf_remote_free_list(blocks);
        return true;
    }
    cache->bins[size_class] = (struct pf_bin){blocks, pf_bin_limit(size_class) - count};
    atomic_store_explicit(&cache->is_active[size_class], true, memory_order_relaxed);
    return true;
}

static void count_refill(struct pf_tcache *cache)
{
    atomic_store_explicit(&cache->refills, atomic_load_explicit(&cache->refills, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

struct pf_span *pf_refill_span(struct pf_tcache *cache, const struct pf_span_request *wanted)
{
    if (!cache) {
        struct pf_arena_binding temporary = {0};
        struct pf_span *span = pf_page_heap_alloc(&temporary, wanted);
        pf_page_heap_unbind(&temporary);
        return span;
    }
    count_refill(cache);
    pf_remote_drain(cache);
    /* A cached block must not split the room for a far larger one. */
    if (wanted->size >= PF_CHUNK)
        pf_large_cache_flush(&cache->large);
    struct pf_span *span = pf_page_heap_alloc(&cache->binding, wanted);
    return span || !pf_large_cache_flush(&cache->large) ? span : pf_page_heap_alloc(&cache->binding, wanted);
}

static struct pf_span *new_slab(struct pf_tcache *cache, size_t size, unsigned size_class)
{
    struct pf_span *span =
        pf_refill_span(cache, &(struct pf_span_request){.size = size, .alignment = PF_UNIT, .slab = true});
    if (span)
        pf_slab_format(span, size_class);
    return span;
}

/* Up to `most` blocks and their number. If the central cache has no slab, it gets one of `slab_size` bytes.
 */
static struct pf_block *fetch_from_central(struct pf_tcache *cache, unsigned size_class, unsigned most,
                                           size_t slab_size, unsigned *count)
{
    struct pf_block *blocks = pf_central_alloc(size_class, NULL, most, count);
    struct pf_span *slab = blocks ? NULL : new_slab(cache, slab_size, size_class);
    return slab ? pf_central_alloc(size_class, slab, most, count) : blocks;
}

/* The blocks that the thread has freed and not yet sent back are used first. */
static bool refill_from_central(struct pf_tcache *cache, unsigned size_class)
{
    struct pf_free_batch freed = cache->remote_cache[size_class];
    cache->central_refills_left[size_class]--;
    cache->remote_cache[size_class] = (struct pf_free_batch){0};
    if (freed.slab && !pf_slab_is_sparse(freed.slab)) {
        freed.last->next = NULL;
        return fill_bin(cache, size_class, freed.first, freed.count);
    }
    /* The blocks of a sparse slab are of any size. */
    if (freed.slab)
        pf_remote_free_batch(freed);
    unsigned count = 0, most = (unsigned)pf_max(CENTRAL_BATCH_BYTES / pf_class_sizes[size_class], 1);
    struct pf_block *blocks =
        fetch_from_central(cache, size_class, most, pf_slab_full_size(size_class), &count);
    return fill_bin(cache, size_class, blocks, count);
}

/* These blocks are slow to free. So after each MiB of them the thread gets a new slab, in which short-lived
 * blocks can then circulate. */
static bool refill_from_sparse(struct pf_tcache *cache, unsigned size_class)
{
    size_t size = pf_class_sizes[size_class];
    unsigned count = 0, most = (unsigned)pf_max(pf_min(32 * PF_KIB / size, 256), 1);
    struct pf_block *blocks = cache->sparse_bytes < PF_MIB ? pf_sparse_take(size_class, most, &count) : NULL;
    cache->sparse_bytes = blocks ? cache->sparse_bytes + count * size : 0;
    return fill_bin(cache, size_class, blocks, count);
}

/* With too many threads, one adopts no slab that is larger than all its own of that class together. The
 * larger ones serve those that refill from the central cache. */
static size_t largest_to_adopt(const struct pf_tcache *cache, unsigned size_class)
{
    return cache->oversubscribed
               ? pf_max(cache->slabs.made[size_class] * PF_UNIT, pf_slab_least_size(size_class))
               : SIZE_MAX;
}

/* Each step may run a hook that allocates, so the loop reads the cache again after each. */
void *pf_refill_alloc(struct pf_tcache *cache, unsigned size_class)
{
    unsigned count;
    if (!cache)
        return fetch_from_central(NULL, size_class, 1, pf_slab_least_size(size_class), &count);
    struct pf_span **partial = &cache->slabs.partial[size_class];
    count_refill(cache);
    while (!cache->bins[size_class].top) {
        if (*partial) {
            struct pf_block *blocks = pf_slabs_take(&cache->slabs, size_class, UINT_MAX, &count);
            fill_bin(cache, size_class, blocks, count);
            break;
        }
        if (cache->central_refills_left[size_class] && refill_from_central(cache, size_class))
            continue;
        pf_remote_drain(cache);
        if (!*partial)
            pf_central_adopt(cache, size_class, largest_to_adopt(cache, size_class));
        if (*partial || refill_from_sparse(cache, size_class))
            continue;
        struct pf_span *slab = new_slab(cache, pf_slabs_next_size(&cache->slabs, size_class), size_class);
        if (!slab)
            return pf_central_alloc(size_class, NULL, 1, &count);
        pf_slabs_attach(&cache->slabs, slab, cache);
    }
    return pf_tcache_pop(cache, size_class);
}
