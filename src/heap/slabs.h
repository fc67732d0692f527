/* The slabs of one owner. Only the owner calls these, so they use no lock. They do not
 * call the arenas either: the caller fetches and returns spans. */
#pragma once

#include "heap/classes.h"
#include "heap/map.h"

struct pf_slabs {
    struct pf_span *open[PF_CLASSES]; /* rings of slabs with a block to give, longest waiting first */
    uint8_t made[PF_CLASSES];         /* units of all slabs so far, as far as that counts */
    atomic_size_t unused_bytes;       /* in free blocks; written by the owner alone */
};

/* The size for the next slab of a class. It is a quarter of those before it, so that a quiet thread wastes
 * little. */
size_t pf_slabs_next_size(struct pf_slabs *slabs, unsigned size_class);

/* The size that holds one block, and the size that slabs grow to. */
size_t pf_slab_least_size(unsigned size_class);
size_t pf_slab_full_size(unsigned size_class);

/* Turns a span, fresh from its arena, into a slab with no owner. */
void pf_slab_format(struct pf_span *span, unsigned size_class);

/* Whether the slab is open and `owner`'s. If the owner is the one who asks, that stays so. */
static inline bool pf_slab_is_open_to(const struct pf_span *slab, const struct pf_cache *owner)
{
    return atomic_load_explicit(&slab->standing, memory_order_acquire) == PF_SLAB_OPEN &&
           atomic_load_explicit(&slab->owner, memory_order_relaxed) == owner;
}

/* Takes over a full slab, and opens it. Returns false if it is not full. */
bool pf_slabs_claim(struct pf_slabs *slabs, struct pf_span *slab, struct pf_cache *owner);

/* For open slabs. */
void pf_slabs_attach(struct pf_slabs *slabs, struct pf_span *slab, struct pf_cache *owner);
void pf_slabs_detach(struct pf_slabs *slabs, struct pf_span *slab);

/* Takes a list of up to `most` free blocks from the first open slab, which must exist, and stores their
 * number. */
struct pf_block *pf_slabs_take(struct pf_slabs *slabs, unsigned size_class, unsigned most, unsigned *count);

/* `change` wraps round to subtract. */
static inline void pf_slabs_count_unused(struct pf_slabs *slabs, size_t change)
{
    size_t bytes = atomic_load_explicit(&slabs->unused_bytes, memory_order_relaxed);
    atomic_store_explicit(&slabs->unused_bytes, bytes + change, memory_order_relaxed);
}

/* Free blocks of one slab, linked from the first to the last. */
struct pf_chain {
    struct pf_span *slab;
    struct pf_block *first, *last;
    uint32_t count;
};

static inline struct pf_chain pf_chain_of(struct pf_span *slab, struct pf_block *block)
{
    return (struct pf_chain){slab, block, block, 1};
}

/* Returns false if the chain is of another slab, or the block may be free already. */
static inline bool pf_chain_try_add(struct pf_chain *chain, struct pf_span *slab, struct pf_block *block)
{
    if (chain->slab != slab || block->mark == slab)
        return false;
    block->mark = slab;
    block->next = chain->first;
    chain->first = block;
    chain->count++;
    return true;
}

/* For an open slab. Returns whether it is now empty. */
static inline bool pf_slabs_put(struct pf_slabs *slabs, struct pf_chain chain)
{
    struct pf_span *slab = chain.slab;
    chain.last->next = slab->free;
    slab->free = chain.first;
    pf_slabs_count_unused(slabs, (size_t)chain.count * pf_class_sizes[slab->size_class]);
    slab->used -= chain.count;
    return slab->used == 0;
}
