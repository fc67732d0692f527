#include "heap/cache.h"

#include "heap/handover.h"
#include "heap/reclaim.h"
#include "heap/release.h"
#include "heap/roster.h"
#include "heap/sparse.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { LOANS = 32, LOAN_BYTES = 1024 };

/* For a thread that has not allocated yet, and for one that is past its destructors. */
struct pf_cache pf_no_cache_yet;
static struct pf_cache no_cache_again;
PF_THREAD_LOCAL struct pf_thread_heap pf_thread = {.fast = &pf_no_cache_yet, .cache = &pf_no_cache_yet};

static bool is_real(const struct pf_cache *cache)
{
    return cache != &pf_no_cache_yet && cache != &no_cache_again;
}

static long bin_limit(unsigned size_class)
{
    return (long)pf_min(256, 128 * PF_KIB / pf_class_sizes[size_class]);
}

/* Sends the chain that waits at `waiting`, if any, and leaves `next` there. */
static void send_chain(struct pf_chain *waiting, struct pf_chain next)
{
    struct pf_chain chain = *waiting;
    *waiting = next;
    if (chain.slab)
        pf_handover_chain(chain);
}

static void stock_bin(struct pf_cache *cache, unsigned size_class, struct pf_block *blocks, unsigned count)
{
    if (cache->bins[size_class].top) {
        pf_handover_blocks(blocks);
        return;
    }
    pf_bin_set(&cache->bins[size_class], blocks, bin_limit(size_class) - count);
    atomic_store_explicit(&cache->is_stocked[size_class], true, memory_order_relaxed);
}

static void count_refill(struct pf_cache *cache)
{
    atomic_store_explicit(&cache->refills, atomic_load_explicit(&cache->refills, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

/* The bin takes no more blocks until its next refill. */
static void flush_bin(struct pf_cache *cache, unsigned size_class)
{
    struct pf_block *blocks = cache->bins[size_class].top;
    pf_bin_set(&cache->bins[size_class], NULL, 0);
    atomic_store_explicit(&cache->is_stocked[size_class], false, memory_order_relaxed);
    pf_handover_blocks(blocks);
}

static void flush(struct pf_cache *cache)
{
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++) {
        send_chain(&cache->outbox[size_class], (struct pf_chain){0});
        flush_bin(cache, size_class);
    }
}

/* What another thread flushes reaches the slabs only once they are abandoned, by way of the inbox. */
void pf_cache_empty(struct pf_cache *cache)
{
    pf_shelf_clear(&cache->shelf);
    flush(cache);
    pf_handover_read_inbox(cache);
    pf_handover_abandon(cache);
    pf_handover_read_inbox(cache);
}

static size_t bytes_in_bins(const struct pf_cache *cache)
{
    size_t bytes = 0;
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        if (atomic_load_explicit(&cache->is_stocked[size_class], memory_order_relaxed))
            bytes += (size_t)(bin_limit(size_class) - pf_bin_room(&cache->bins[size_class])) *
                     pf_class_sizes[size_class];
    return bytes;
}

/* The owner may be adding to them, and an old count will do. */
__attribute__((no_sanitize("thread"), noinline)) static size_t bytes_in_outbox(const struct pf_cache *cache)
{
    size_t bytes = 0;
    for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
        bytes += (size_t)cache->outbox[size_class].count * pf_class_sizes[size_class];
    return bytes;
}

size_t pf_cache_held_bytes(const struct pf_cache *cache)
{
    return bytes_in_bins(cache) + bytes_in_outbox(cache) + cache->slabs.unused_bytes + cache->shelf.bytes +
           cache->backlog;
}

static void thread_ends(void *value)
{
    struct pf_cache *cache = value;
    pf_cache_enter();
    pf_reclaim_unregister(cache);
    pf_shelf_set_open(&cache->shelf, false);
    pf_cache_empty(cache);
    pf_thread.fast = pf_thread.cache = &no_cache_again;
    pf_spans_leave(&cache->tenant);
    pf_handover_close(cache);
    /* A hook may have allocated and freed meanwhile. */
    flush(cache);
    pf_roster_leave(cache);
    pf_cache_finish();
}

void pf_cache_finish(void)
{
    if (PF_UNLIKELY(pf_arenas_have_moved) &&
        atomic_load_explicit(&pf_thread.depth, memory_order_relaxed) == 1) {
        int saved = errno;
        pf_release_review();
        pf_arenas_have_moved = false;
        errno = saved;
    }
    pf_cache_leave();
}

/* The calling thread's cache, or NULL if it cannot have one. */
static struct pf_cache *own_cache(void)
{
    if (PF_LIKELY(is_real(pf_thread.cache)))
        return pf_thread.cache;
    pf_classes_setup();
    if (pf_thread.cache == &no_cache_again)
        return NULL;
    unsigned in_use;
    struct pf_cache *cache = pf_roster_join(thread_ends, &in_use);
    if (!cache)
        return NULL;
    memset(cache->slabs.made, 0, sizeof cache->slabs.made);
    cache->crowded = pf_spans_is_crowd(in_use);
    memset(cache->loans_left, cache->crowded ? LOANS : 0, sizeof cache->loans_left);
    pf_shelf_set_open(&cache->shelf, !cache->crowded);
    atomic_store(&cache->inbox, NULL);
    pf_reclaim_register(cache);
    pf_roster_watch(cache);
    return cache;
}

struct pf_span *pf_cache_take_span(const struct pf_shape *shape)
{
    struct pf_cache *cache = own_cache();
    if (!cache) {
        struct pf_tenant passing = {0};
        struct pf_span *span = pf_spans_take(&passing, shape);
        pf_spans_leave(&passing);
        return span;
    }
    count_refill(cache);
    pf_handover_read_inbox(cache);
    /* A shelved block must not split the room for a far larger one. */
    if (shape->size >= PF_FRAME)
        pf_shelf_clear(&cache->shelf);
    struct pf_span *span = pf_spans_take(&cache->tenant, shape);
    return span || !pf_shelf_clear(&cache->shelf) ? span : pf_spans_take(&cache->tenant, shape);
}

static struct pf_span *new_slab(size_t size, unsigned size_class)
{
    struct pf_span *span =
        pf_cache_take_span(&(struct pf_shape){.size = size, .alignment = PF_UNIT, .slab = true});
    if (span)
        pf_slab_format(span, size_class);
    return span;
}

/* Up to `most` blocks of shared slabs, of which a new one has `slab_size` bytes. Stores their number. */
static struct pf_block *borrow(unsigned size_class, unsigned most, size_t slab_size, unsigned *count)
{
    struct pf_block *blocks = pf_handover_lend(size_class, NULL, most, count);
    struct pf_span *slab = blocks ? NULL : new_slab(slab_size, size_class);
    return slab ? pf_handover_lend(size_class, slab, most, count) : blocks;
}

/* What the thread has freed, and not yet sent back, comes first. */
static bool refill_by_loan(struct pf_cache *cache, unsigned size_class)
{
    size_t size = pf_class_sizes[size_class];
    struct pf_chain freed = cache->outbox[size_class];
    struct pf_block *blocks = freed.first;
    unsigned count = freed.count;
    cache->loans_left[size_class]--;
    cache->outbox[size_class] = (struct pf_chain){0};
    /* The blocks of a sparse slab are of any size. */
    if (blocks && pf_slab_is_sparse(freed.slab)) {
        pf_handover_chain(freed);
        blocks = NULL;
    }
    if (blocks)
        freed.last->next = NULL;
    else
        blocks =
            borrow(size_class, (unsigned)pf_max(LOAN_BYTES / size, 1), pf_slab_full_size(size_class), &count);
    if (blocks)
        stock_bin(cache, size_class, blocks, count);
    return blocks != NULL;
}

/* Such blocks are slow to free. A new slab now and then lets those that come and go move out. */
static bool refill_from_gaps(struct pf_cache *cache, unsigned size_class)
{
    size_t size = pf_class_sizes[size_class];
    unsigned count, most = (unsigned)pf_max(pf_min(32 * PF_KIB / size, 256), 1);
    struct pf_block *blocks = cache->from_gaps < PF_MIB ? pf_sparse_take(size_class, most, &count) : NULL;
    if (blocks)
        stock_bin(cache, size_class, blocks, count);
    cache->from_gaps = blocks ? cache->from_gaps + count * size : 0;
    return blocks != NULL;
}

/* A thread of a crowd leaves a slab to the borrowers until its own have added up to as much. */
static size_t largest_to_adopt(const struct pf_cache *cache, unsigned size_class)
{
    return cache->crowded ? pf_max(cache->slabs.made[size_class] * PF_UNIT, pf_slab_least_size(size_class))
                          : SIZE_MAX;
}

/* Each step may run a hook that allocates, so the loop trusts nothing that it saw before one. */
void *pf_cache_alloc(unsigned size_class)
{
    struct pf_cache *cache = own_cache();
    unsigned count;
    if (!cache)
        return borrow(size_class, 1, pf_slab_least_size(size_class), &count);
    struct pf_bin *bin = &cache->bins[size_class];
    struct pf_span **open = &cache->slabs.open[size_class];
    count_refill(cache);
    while (!bin->top) {
        if (*open) {
            struct pf_block *blocks = pf_slabs_take(&cache->slabs, size_class, UINT_MAX, &count);
            stock_bin(cache, size_class, blocks, count);
            break;
        }
        if (cache->loans_left[size_class] && refill_by_loan(cache, size_class))
            continue;
        pf_handover_read_inbox(cache);
        if (!*open)
            pf_handover_adopt(cache, size_class, largest_to_adopt(cache, size_class));
        if (*open || refill_from_gaps(cache, size_class))
            continue;
        struct pf_span *slab = new_slab(pf_slabs_next_size(&cache->slabs, size_class), size_class);
        if (!slab)
            return pf_handover_lend(size_class, NULL, 1, &count);
        pf_slabs_attach(&cache->slabs, slab, cache);
    }
    return pf_bin_pop(bin);
}

/* Looks only in the lists that this thread may read. */
static bool is_free_already(const struct pf_span *slab, const struct pf_block *block)
{
    const struct pf_cache *own = pf_thread.cache;
    const struct pf_cache *owner = atomic_load_explicit(&slab->owner, memory_order_acquire);
    bool open = pf_slab_is_open_to(slab, own);
    if (!owner || (open && !slab->used) ||
        (!is_real(own) && atomic_load_explicit(&owner->inbox, memory_order_relaxed) == (const void *)block))
        return true;
    if (owner == &pf_sparse_owner && !pf_sparse_block_size(slab, block))
        return true;
    const struct pf_chain *waiting = &own->outbox[slab->size_class];
    return block->mark == slab &&
           (pf_blocks_include(own->bins[slab->size_class].top, SIZE_MAX, block) ||
            (waiting->slab == slab && pf_blocks_include(waiting->first, waiting->count, block)) ||
            (open ? pf_blocks_include(slab->free, SIZE_MAX, block) : pf_handover_holds(slab, block)));
}

static void free_own(struct pf_cache *cache, struct pf_span *slab, struct pf_block *block)
{
    enum { SLABS_BETWEEN_FLUSHES = 16 };
    unsigned size_class = slab->size_class;
    pf_handover_chain(pf_chain_of(slab, block));
    /* While a program frees in bulk, the blocks on the stack could each pin a huge page. */
    if (cache->slabs_emptied >= SLABS_BETWEEN_FLUSHES) {
        cache->slabs_emptied = 0;
        flush_bin(cache, size_class);
        pf_shelf_clear(&cache->shelf);
    }
}

/* libc frees a few blocks in a thread after its destructors, when a new cache would never be given back.
 * So a thread that only frees gets one once it has freed more than a few. */
static struct pf_cache *cache_for_outbox(void)
{
    enum { FEW = 64 };
    static PF_THREAD_LOCAL unsigned freed;
    return is_real(pf_thread.cache) || ++freed > FEW ? own_cache() : NULL;
}

bool pf_cache_free(struct pf_span *slab, void *pointer)
{
    struct pf_block *block = pointer;
    if (is_free_already(slab, block))
        return false;
    block->mark = slab;
    struct pf_cache *cache = pf_thread.cache;
    if (atomic_load_explicit(&slab->owner, memory_order_relaxed) == cache)
        free_own(cache, slab, block);
    else if ((cache = cache_for_outbox()))
        send_chain(&cache->outbox[slab->size_class], pf_chain_of(slab, block));
    else
        pf_handover_chain(pf_chain_of(slab, block));
    return true;
}

size_t pf_cache_unused_bytes(void)
{
    struct pf_cache *own = pf_thread.cache;
    size_t bytes = 0;
    if (is_real(own)) {
        for (unsigned size_class = 1; size_class < PF_CLASSES; size_class++)
            send_chain(&own->outbox[size_class], (struct pf_chain){0});
        pf_handover_read_inbox(own);
        bytes += bytes_in_bins(own);
    }
    bytes += pf_handover_unused_bytes() + pf_sparse_unused_bytes();
    for (struct pf_cache *cache = pf_roster_first(); cache; cache = cache->next)
        bytes += cache->slabs.unused_bytes + cache->shelf.bytes;
    return bytes;
}

void pf_cache_lock_all(void)
{
    pf_reclaim_lock();
    pf_roster_lock();
    pf_handover_lock();
    pf_sparse_lock();
}

void pf_cache_unlock_all(void)
{
    pf_sparse_unlock();
    pf_handover_unlock();
    pf_roster_unlock();
    pf_reclaim_unlock();
}
