/* The slow path of freeing a small block, and the flushing of thread caches. These may run hooks. */
#pragma once

#include "heap/thread_cache.h"

/* Whether a block is free already, as far as the lists that this thread may read can tell. */
bool pf_flush_is_double_free(const struct pf_span *slab, const struct pf_block *block);

/* Frees a block of any slab. `cache` is the calling thread's, or NULL if it has none. */
void pf_flush_free(struct pf_tcache *cache, struct pf_span *slab, struct pf_block *block);

/* Sends the blocks of other threads' slabs back. */
void pf_flush_remote_cache(struct pf_tcache *cache);

/* The same, and empties the bins. */
void pf_flush_small(struct pf_tcache *cache);

/* Gives back all that a cache holds, and abandons its slabs. Its thread is the caller, or is kept out. */
void pf_flush_all(struct pf_tcache *cache);

/* About how many bytes that would give back, and how many of them are in the bins. Any thread may ask. */
size_t pf_flush_cached_bytes(const struct pf_tcache *cache);
size_t pf_flush_bin_bytes(const struct pf_tcache *cache);
