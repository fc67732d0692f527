/* The large blocks that one thread has just freed: several below 2 MiB, or one temporary below 32 MiB. They
 * serve its next requests of about their size with no lock. To its arena, a cached block is still in use.
 * Only the cache's thread calls these. */
#pragma once

#include "heap/page_heap.h"

enum { PF_LARGE_CACHE_SLOTS = 16 };

/* All zeroes is empty, and takes nothing. */
struct pf_large_cache {
    bool is_enabled;
    unsigned count;
    unsigned frees_left;                  /* how many more blocks it accepts before the next allocation */
    atomic_size_t bytes;                  /* others may read it */
    uint32_t sizes[PF_LARGE_CACHE_SLOTS]; /* usable bytes; oldest first */
    struct pf_span *spans[PF_LARGE_CACHE_SLOTS];
};

/* Only an enabled cache accepts blocks. Disabling it does not flush it. */
void pf_large_cache_enable(struct pf_large_cache *cache, bool on);

/* A block that fits, whose contents are unknown; or NULL. */
struct pf_span *pf_large_cache_pop(struct pf_large_cache *cache, size_t size, size_t alignment);

/* Caches a large block, or else frees it. This and the next may run hooks that allocate. */
void pf_large_cache_push(struct pf_large_cache *cache, const struct pf_arena_binding *binding,
                         struct pf_span *span);

/* Frees all its blocks. Returns whether there were any. */
bool pf_large_cache_flush(struct pf_large_cache *cache);
