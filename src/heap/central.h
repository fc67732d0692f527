/* The central cache: partial slabs that no thread owns, under one lock.
 *
 * It gets the slabs that a thread abandons when it ends or is reclaimed, and the full slabs of a thread that
 * leaves its remote frees unread. Other threads adopt them from here. Threads that have no slab of a class
 * can take batches of blocks instead. No arena is called under the lock. */
#pragma once

#include "heap/thread_cache.h"

/* Frees a batch into a slab that is the central cache's or is full. Returns false if it is neither. */
bool pf_central_free(struct pf_free_batch batch);

/* Up to `most` blocks and their number; or NULL. `fresh` is a new slab to take them from, or NULL. */
struct pf_block *pf_central_alloc(unsigned size_class, struct pf_span *fresh, unsigned most, unsigned *count);

/* Moves a thread's partial slabs here, and frees the empty ones. */
void pf_central_abandon(struct pf_tcache *cache);

/* Moves the next slab of a class to the calling thread's cache, if it has at most `largest` bytes. */
void pf_central_adopt(struct pf_tcache *cache, unsigned size_class, size_t largest);

/* Turns the slabs of which at most `quarters` quarters are in use into sparse slabs. */
void pf_central_make_sparse(unsigned quarters);

/* Whether the slab is the central cache's, and has the block on its free list. */
bool pf_central_is_free(const struct pf_span *slab, const struct pf_block *block);

/* Gives an empty slab, which is on no list, back to the page heap. */
void pf_central_free_slab(struct pf_span *slab);
