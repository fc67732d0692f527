/* Gets freed blocks back to their slabs, whoever owns those.
 *
 * Blocks of another thread's slab go on that thread's remote free list, a batch in one atomic step. The owner
 * drains the list when it runs out of blocks. Any of these calls may free a slab, and so run a hook. */
#pragma once

#include "heap/thread_cache.h"

/* Frees a batch. */
void pf_remote_free_batch(struct pf_free_batch batch);

/* Frees a NULL-terminated list of blocks of any slabs. */
void pf_remote_free_list(struct pf_block *blocks);

/* Frees what is on a cache's remote free list. A thread other than the owner moves the full slabs to the
 * central cache, and leaves the blocks of partial slabs on the list. */
void pf_remote_drain(struct pf_tcache *cache);

/* Closes the list of a cache whose thread has ended. Its full slabs keep their owner until a free finds the
 * list closed, and moves them to the central cache. Setting the list to NULL opens it again. */
void pf_remote_close(struct pf_tcache *cache);
