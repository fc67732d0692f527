/* The thread cache, and the fast paths of malloc and free. refill.h and flush.h have the slow ones.
 *
 * A thread owns its slabs. In front of them it has a bin, a short stack of free blocks, for each size class,
 * so that the common malloc is a pop and the common free a push. Blocks of other threads' slabs that no bin
 * takes collect in its remote cache, one batch for each class.
 *
 * Where threads far outnumber the CPUs, most hold little, and a partial slab of every class would outweigh
 * that. So a thread that starts then takes its first blocks from the central cache, and caches no large
 * blocks. */
#pragma once

#include "heap/large_cache.h"
#include "heap/slabs.h"
#include "heap/thread.h"

struct pf_bin {
    struct pf_block *top;
    long room; /* how many more blocks it takes; a refill may leave this below 0 */
};

/* The thread that a cache belongs to, as reclaim.c sees it. */
struct pf_tcache_thread {
    struct pf_thread_heap *state; /* NULL if there is none */
    int process, tid;
    unsigned refills_seen; /* at the last reclaim */
    bool is_victim;        /* of the current reclaim */
};

/* Caches are reused but never unmapped, so a stale pointer to one is harmless. */
struct pf_tcache { /* NOLINT(clang-analyzer-optin.performance.Padding): remote frees have their own line */
    struct pf_bin bins[PF_CLASSES];
    bool is_node_bound; /* its bins take no block of another thread, which may lie on another node */
    struct pf_slabs slabs;
    struct pf_free_batch remote_cache[PF_CLASSES]; /* blocks of other threads, to be sent together */
    struct pf_arena_binding binding;
    unsigned slabs_emptied; /* since a bin was last flushed */
    atomic_uint refills;
    size_t sparse_bytes; /* taken from sparse slabs since its last new slab */
    struct pf_tcache_thread thread;
    bool oversubscribed;                      /* it started while threads far outnumbered the CPUs */
    atomic_bool is_active[PF_CLASSES];        /* the bin has been refilled since it was last flushed */
    uint8_t central_refills_left[PF_CLASSES]; /* before it gets a slab of its own */
    struct pf_large_cache large;
    struct pf_tcache *next, *next_spare;

    _Alignas(64) struct pf_remote_batch *_Atomic remote_frees;
    atomic_size_t remote_bytes;      /* on that list */
    atomic_size_t remote_bytes_left; /* on it after it was last drained */
};

/* The most blocks that frees put in a bin. */
static inline long pf_bin_limit(unsigned size_class)
{
    return (long)pf_min(256, 128 * PF_KIB / pf_class_sizes[size_class]);
}

static inline struct pf_tcache *pf_fast_path_begin(void)
{
    atomic_store_explicit(&pf_thread.busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&pf_thread.fast, memory_order_acquire);
}

static inline void pf_fast_path_end(void)
{
    atomic_store_explicit(&pf_thread.busy, false, memory_order_release);
}

static inline void *pf_tcache_pop(struct pf_tcache *cache, unsigned size_class)
{
    struct pf_bin *bin = &cache->bins[size_class];
    struct pf_block *block = bin->top;
    if (PF_LIKELY(block)) {
        PF_IF_DEBUG(pf_debug_on_alloc(block, size_class));
        bin->top = block->next;
        bin->room++;
        __builtin_prefetch(bin->top, 1);
        block->key = NULL;
    }
    return block;
}

/* The fast path of malloc. NULL means only that the slow one is needed. */
static inline void *pf_tcache_try_alloc(size_t size)
{
    if (PF_UNLIKELY(size > PF_SMALL_MAX))
        return NULL;
    void *block = pf_tcache_pop(pf_fast_path_begin(), pf_class_of(size));
    pf_fast_path_end();
    return block;
}

static inline void *pf_tcache_try_alloc_aligned(size_t size, size_t alignment)
{
    return size <= PF_SMALL_MAX && alignment <= PF_NATURAL_ALIGNMENT_MAX
               ? pf_tcache_try_alloc(pf_aligned_size(size, alignment))
               : NULL;
}

static inline bool pf_tcache_owns(const struct pf_tcache *cache, const struct pf_span *slab)
{
    return atomic_load_explicit(&slab->owner, memory_order_relaxed) == cache;
}

/* The block is read last, since that of a large span may never have been touched. */
static inline bool pf_tcache_try_push(struct pf_tcache *cache, struct pf_span *slab, struct pf_block *block)
{
    struct pf_bin *bin = &cache->bins[atomic_load_explicit(&slab->bin, memory_order_relaxed)];
    if (PF_LIKELY(bin->room > 0 && (PF_LIKELY(!cache->is_node_bound) || pf_tcache_owns(cache, slab)) &&
                  block->key != slab)) {
        bin->room--;
        block->key = slab;
        block->next = bin->top;
        bin->top = block;
        return true;
    }
    if (!pf_tcache_owns(cache, slab))
        return pf_free_batch_try_add(&cache->remote_cache[slab->size_class], slab, block);
    if (PF_UNLIKELY(block->key == slab || !pf_slab_is_partial_of(slab, cache) || slab->used <= 1))
        return false;
    block->key = slab;
    pf_slabs_put(&cache->slabs, pf_free_batch_of(slab, block));
    return true;
}

/* The fast path of free, for any pointer. Returns false if the slow one is needed. */
static inline bool pf_tcache_try_free(void *pointer)
{
    struct pf_span *slab = pf_pagemap_span_if_aligned(pointer);
    if (PF_UNLIKELY(!slab))
        return false;
    PF_IF_DEBUG(pf_debug_on_free(slab, pointer));
    bool done = pf_tcache_try_push(pf_fast_path_begin(), slab, pointer);
    pf_fast_path_end();
    return done;
}
