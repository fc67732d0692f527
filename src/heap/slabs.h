/* The slabs of one owner: a thread, or the central cache. Only the owner calls these, so they take no lock.
 * The caller gets and frees the spans. */
#pragma once

#include "heap/pagemap.h"
#include "heap/size_classes.h"

struct pf_slabs {
    struct pf_span *partial[PF_CLASSES]; /* slabs with free blocks, oldest first */
    uint8_t made[PF_CLASSES];            /* the total units of its new slabs, up to 255 */
    atomic_size_t unused_bytes;          /* in free blocks; written by the owner alone */
};

/* The size for the next slab of a class: a quarter of all before it together, so that a thread that allocates
 * little wastes little. */
size_t pf_slabs_next_size(struct pf_slabs *slabs, unsigned size_class);

/* The size that holds one block, and the size that slabs grow to. */
size_t pf_slab_least_size(unsigned size_class);
size_t pf_slab_full_size(unsigned size_class);

/* Turns a span, fresh from its arena, into a slab with no owner. */
void pf_slab_format(struct pf_span *span, unsigned size_class);

/* Whether the slab is partial and `owner`'s. A true answer stays valid only for the owner itself. */
static inline bool pf_slab_is_partial_of(const struct pf_span *slab, const struct pf_tcache *owner)
{
    return atomic_load_explicit(&slab->status, memory_order_acquire) == PF_SLAB_PARTIAL &&
           atomic_load_explicit(&slab->owner, memory_order_relaxed) == owner;
}

/* Adopts a full slab, for a block that is about to be freed into it. Returns false if it is not full. */
bool pf_slabs_adopt_full(struct pf_slabs *slabs, struct pf_span *slab, struct pf_tcache *owner);

/* Adds a partial slab to an owner's list, or removes it. */
void pf_slabs_attach(struct pf_slabs *slabs, struct pf_span *slab, struct pf_tcache *owner);
void pf_slabs_detach(struct pf_slabs *slabs, struct pf_span *slab);

/* Takes a list of up to `most` free blocks from the first partial slab, which must exist, and stores their
 * number. */
struct pf_block *pf_slabs_take(struct pf_slabs *slabs, unsigned size_class, unsigned most, unsigned *count);

/* `change` wraps round to subtract. */
static inline void pf_slabs_count_unused(struct pf_slabs *slabs, size_t change)
{
    size_t bytes = atomic_load_explicit(&slabs->unused_bytes, memory_order_relaxed);
    atomic_store_explicit(&slabs->unused_bytes, bytes + change, memory_order_relaxed);
}

/* Free blocks of one slab, linked from the first to the last. */
struct pf_free_batch {
    struct pf_span *slab;
    struct pf_block *first, *last;
    uint32_t count;
};

static inline struct pf_free_batch pf_free_batch_of(struct pf_span *slab, struct pf_block *block)
{
    return (struct pf_free_batch){slab, block, block, 1};
}

/* Returns false if the batch is of another slab, or the block may be free already. */
static inline bool pf_free_batch_try_add(struct pf_free_batch *batch, struct pf_span *slab,
                                         struct pf_block *block)
{
    if (batch->slab != slab || block->key == slab)
        return false;
    block->key = slab;
    block->next = batch->first;
    batch->first = block;
    batch->count++;
    return true;
}

/* Puts a batch on the free list of its slab, which is partial. Returns whether the slab is now empty. */
static inline bool pf_slabs_put(struct pf_slabs *slabs, struct pf_free_batch batch)
{
    struct pf_span *slab = batch.slab;
    batch.last->next = slab->free;
    slab->free = batch.first;
    pf_slabs_count_unused(slabs, (size_t)batch.count * pf_class_sizes[slab->size_class]);
    slab->used -= batch.count;
    return slab->used == 0;
}
