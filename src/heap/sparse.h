/* Slabs that a few survivors keep alive. Their gaps serve small blocks of any size, for any thread, and whole
 * pages of them go back to the kernel.
 *
 * Such a slab has bitmaps in place of a free list, and one lock guards them all. It comes after the
 * orphanage's. */
#pragma once

#include "heap/cache.h"

/* It stands for their owner, so that a free takes the path of another thread's block. */
extern __attribute__((visibility("hidden"))) struct pf_cache pf_sparse_owner;

static inline bool pf_slab_is_sparse(const struct pf_span *slab)
{
    return atomic_load_explicit(&slab->owner, memory_order_acquire) == &pf_sparse_owner;
}

/* Takes over an open slab from `from`, whose owner is the caller. Returns false if there is no memory for
 * that. */
bool pf_sparse_adopt(struct pf_slabs *from, struct pf_span *slab);

/* A list of up to `most` blocks of a class, and their number; or NULL. */
struct pf_block *pf_sparse_take(unsigned size_class, unsigned most, unsigned *count);
void pf_sparse_put(struct pf_chain chain);

/* Of a block in such a slab; 0 if none that is live starts there. */
size_t pf_sparse_block_size(const struct pf_span *slab, const void *block);

/* The bytes in all gaps. */
size_t pf_sparse_unused_bytes(void);
/* Gives back the pages of gaps until `goal` bytes have gone, and returns how many have. It may run hooks. */
size_t pf_sparse_purge(size_t goal);

void pf_sparse_lock(void);
void pf_sparse_unlock(void);
