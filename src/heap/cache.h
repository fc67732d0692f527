/* Small blocks, by thread.
 *
 * A thread owns its slabs. In front of them it has a short stack of blocks for each class, so that the
 * common malloc is a pop and the common free a push. Other threads' blocks wait in its outbox, a chain for
 * each class.
 *
 * Where threads far outnumber the CPUs, most hold little, and a partly filled slab of every class would
 * outweigh that. So a thread that joins such a crowd borrows its first blocks from shared slabs, and keeps no
 * shelf. */
#pragma once

#include "heap/shelf.h"
#include "heap/slabs.h"

struct pf_bin {
    struct pf_block *top;
    atomic_long room; /* how many more it takes; a refill may leave this below 0 */
};

/* Whose a cache is; see reclaim.h. */
struct pf_holder {
    struct pf_thread_heap *thread; /* or NULL */
    int process, tid;
    unsigned refills_seen;
    bool is_chosen;
};

/* Caches are reused but never unmapped, so a stale pointer to one is harmless. */
struct pf_cache { /* NOLINT(clang-analyzer-optin.performance.Padding): the inbox has its own line */
    struct pf_bin bins[PF_CLASSES];
    struct pf_slabs slabs;
    struct pf_chain outbox[PF_CLASSES]; /* blocks of other threads, waiting to be sent together */
    struct pf_tenant tenant;
    unsigned slabs_emptied;
    atomic_uint refills;
    size_t from_gaps; /* bytes that it has had from sparse slabs, since its last new slab */
    struct pf_holder holder;
    bool crowded;
    atomic_bool is_stocked[PF_CLASSES]; /* the bin's room counts down from its limit */
    uint8_t loans_left[PF_CLASSES];     /* refills from shared slabs, before it gets one of its own */
    struct pf_shelf shelf;
    struct pf_cache *next, *next_spare;
    _Alignas(64) struct pf_parcel *_Atomic inbox;
    atomic_size_t backlog, backlog_left; /* bytes in it; and after others last tried to empty it */
};

/* Both pointers are to the thread's cache, or to one that is empty and owns nothing. In the worker they are
 * NULL. */
struct pf_thread_heap {
    struct pf_cache *_Atomic fast; /* for the fast paths. A reclaimer turns it aside for a moment */
    atomic_bool busy;              /* in a fast path */
    atomic_uint depth;             /* in slow ones */
    struct pf_cache *cache;
};

extern __attribute__((visibility("hidden"))) PF_THREAD_LOCAL struct pf_thread_heap pf_thread;
extern __attribute__((visibility("hidden"))) struct pf_cache pf_no_cache_yet;

static inline struct pf_cache *pf_fast_path_begin(void)
{
    atomic_store_explicit(&pf_thread.busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&pf_thread.fast, memory_order_acquire);
}

static inline void pf_fast_path_end(void)
{
    atomic_store_explicit(&pf_thread.busy, false, memory_order_release);
}

static inline long pf_bin_room(const struct pf_bin *bin)
{
    return atomic_load_explicit(&bin->room, memory_order_relaxed);
}

static inline void pf_bin_set(struct pf_bin *bin, struct pf_block *top, long room)
{
    bin->top = top;
    atomic_store_explicit(&bin->room, room, memory_order_relaxed);
}

static inline void *pf_bin_pop(struct pf_bin *bin)
{
    struct pf_block *block = bin->top;
    if (PF_LIKELY(block)) {
        pf_bin_set(bin, block->next, pf_bin_room(bin) + 1);
        block->mark = NULL;
    }
    return block;
}

/* The fast path of malloc. NULL means only that the slow one is needed. */
static inline void *pf_cache_try_alloc(size_t size)
{
    if (PF_UNLIKELY(size > PF_SMALL_MAX))
        return NULL;
    void *block = pf_bin_pop(&pf_fast_path_begin()->bins[pf_class_of(size)]);
    pf_fast_path_end();
    return block;
}

static inline void *pf_cache_try_alloc_aligned(size_t size, size_t alignment)
{
    return size <= PF_SMALL_MAX && alignment <= PF_NATURAL_ALIGNMENT_MAX
               ? pf_cache_try_alloc(pf_aligned_size(size, alignment))
               : NULL;
}

static inline bool pf_cache_try_put(struct pf_cache *cache, struct pf_span *slab, struct pf_block *block)
{
    if (PF_UNLIKELY(atomic_load_explicit(&slab->owner, memory_order_relaxed) != cache))
        return pf_chain_try_add(&cache->outbox[slab->size_class], slab, block);
    struct pf_bin *bin = &cache->bins[slab->size_class];
    if (PF_UNLIKELY(block->mark == slab))
        return false;
    if (PF_LIKELY(pf_bin_room(bin) > 0)) {
        block->mark = slab;
        block->next = bin->top;
        pf_bin_set(bin, block, pf_bin_room(bin) - 1);
        return true;
    }
    if (PF_UNLIKELY(!pf_slab_is_open_to(slab, cache) || slab->used <= 1))
        return false;
    block->mark = slab;
    pf_slabs_put(&cache->slabs, pf_chain_of(slab, block));
    return true;
}

/* The fast path of free, for any pointer. Returns false if the slow one is needed. */
static inline bool pf_cache_try_free(void *pointer)
{
    struct pf_span *slab = pf_map_span_if_aligned(pointer);
    if (PF_UNLIKELY(!slab))
        return false;
    bool done = pf_cache_try_put(pf_fast_path_begin(), slab, pointer);
    pf_fast_path_end();
    return done;
}

/* The rest is for use between pf_cache_enter and pf_cache_leave. */

/* As pf_cache_leave, but first the outermost call lets the heap release memory, if that is due. */
void pf_cache_finish(void);

/* A block of a class, or NULL. */
void *pf_cache_alloc(unsigned size_class);

/* Frees a block of any thread's slab. Returns false if it is plainly free already. */
bool pf_cache_free(struct pf_span *slab, void *block);

/* A span from the calling thread's arena; or NULL. */
struct pf_span *pf_cache_take_span(const struct pf_shape *shape);

/* Gives back all that a cache holds, and abandons its slabs. Its thread is the caller, or is kept out. */
void pf_cache_empty(struct pf_cache *cache);
/* About how much that would be. Any thread may ask. */
size_t pf_cache_held_bytes(const struct pf_cache *cache);

/* Bytes in slabs and on shelves that are not the program's. Other threads' stacks of blocks count as the
 * program's. */
size_t pf_cache_unused_bytes(void);

void pf_cache_lock_all(void);
void pf_cache_unlock_all(void);
