/* Blocks that have a span to themselves. */
#pragma once

#include "heap/thread_cache.h"

/* `cache` is the calling thread's, or NULL if it cannot have one. Each returns NULL if there is no memory. */
void *pf_large_alloc(struct pf_tcache *cache, size_t size, size_t alignment);
void *pf_large_alloc_zeroed(struct pf_tcache *cache, size_t size);

/* Resizes in place, or else by moving whole pages, or else by copying. */
void *pf_large_resize(struct pf_tcache *cache, struct pf_span *span, size_t size);
