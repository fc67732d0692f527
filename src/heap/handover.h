/* How blocks get back to their slabs, and slabs from one thread to another.
 *
 * Blocks of another thread's slab go to that thread's inbox. When a thread ends, its slabs go to the
 * orphanage, which is a cache under a lock, and other threads adopt them from there. So do the full slabs of
 * a thread that leaves its inbox unread. Threads without slabs borrow blocks there. Any of these calls may
 * release memory, and so run a hook. */
#pragma once

#include "heap/cache.h"

/* Frees a chain, or a list of blocks of any slabs. */
void pf_handover_chain(struct pf_chain chain);
void pf_handover_blocks(struct pf_block *blocks);

/* Any thread may do this for any cache. What it cannot deal with goes back into the inbox. */
void pf_handover_read_inbox(struct pf_cache *cache);

/* Gives an empty slab of the calling thread back to its arena. */
void pf_handover_retire(struct pf_cache *cache, struct pf_span *slab);

/* Moves a cache's open slabs to the orphanage, and gives the empty ones back. */
void pf_handover_abandon(struct pf_cache *cache);
/* Hands the orphaned slabs of which at most so many quarters are in use to heap/sparse.h. */
void pf_handover_make_sparse(unsigned quarters);

/* For a cache whose thread has let go of it. Setting its inbox to NULL opens it again. */
void pf_handover_close(struct pf_cache *cache);

/* Moves an orphaned slab of a class, if the next has at most `largest` bytes, to the calling thread's cache.
 */
void pf_handover_adopt(struct pf_cache *cache, unsigned size_class, size_t largest);

/* Up to `most` blocks from the orphanage, and their number; or NULL. `fresh` is a new slab for it, or NULL.
 */
struct pf_block *pf_handover_lend(unsigned size_class, struct pf_span *fresh, unsigned most, unsigned *count);

/* Whether the slab is the orphanage's, and the block free in it. */
bool pf_handover_holds(const struct pf_span *slab, const struct pf_block *block);

/* The orphanage's part of the sum. */
size_t pf_handover_unused_bytes(void);

void pf_handover_lock(void);
void pf_handover_unlock(void);
