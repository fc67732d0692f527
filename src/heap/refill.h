/* The slow paths of allocation. `cache` is the calling thread's, or NULL if it cannot have one. */
#pragma once

#include "heap/thread_cache.h"

/* Refills the bin of a class if it is empty, and pops a block. Returns NULL if there is no memory. */
void *pf_refill_alloc(struct pf_tcache *cache, unsigned size_class);

/* A span from the thread's arena, or NULL. */
struct pf_span *pf_refill_span(struct pf_tcache *cache, const struct pf_span_request *wanted);
