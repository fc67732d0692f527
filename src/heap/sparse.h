/* Sparse slabs: abandoned slabs that a few long-lived blocks pin. Their gaps serve small blocks of any size
 * class and any thread, and whole pages in the gaps can be purged.
 *
 * Such a slab has bitmaps in place of a free list, and one lock guards them all. */
#pragma once

#include "heap/state.h"

/* No thread owns a sparse slab, so every free into one takes the path of a remote free. */
static inline bool pf_slab_is_sparse(const struct pf_span *slab)
{
    return atomic_load_explicit(&slab->owner, memory_order_acquire) == &pf_heap.sparse.owner;
}

/* Takes over a partial slab from `from`, whose owner is the caller. Returns false if there is no memory for
 * that. */
bool pf_sparse_adopt(struct pf_slabs *from, struct pf_span *slab);

/* A list of up to `most` blocks of a class, and their number; or NULL. */
struct pf_block *pf_sparse_take(unsigned size_class, unsigned most, unsigned *count);
/* Frees a batch, and the slab if that empties it. */
void pf_sparse_put(struct pf_free_batch batch);

/* The size of a block in a sparse slab; 0 if the address is in a gap. */
size_t pf_sparse_block_size(const struct pf_span *slab, const void *block);

/* The bytes in all gaps. */
size_t pf_sparse_unused_bytes(void);
/* Gives back the pages of gaps until `goal` bytes have gone, and returns how many have. It may run hooks. */
size_t pf_sparse_purge(size_t goal);
