#include "heap/large_cache.h"
#include "heap/first_touch.h"

/* glibc too keeps a freed block up to this size, once it has freed one like it. */
#define LARGEST_CACHED (32 * PF_MIB)

static size_t cached_bytes(const struct pf_large_cache *cache)
{
    return atomic_load_explicit(&cache->bytes, memory_order_relaxed);
}

static struct pf_span *remove_at(struct pf_large_cache *cache, unsigned slot)
{
    struct pf_span *span = cache->spans[slot];
    for (cache->count--; slot < cache->count; slot++) {
        cache->sizes[slot] = cache->sizes[slot + 1];
        cache->spans[slot] = cache->spans[slot + 1];
    }
    atomic_store_explicit(&cache->bytes, cached_bytes(cache) - span->size, memory_order_relaxed);
    span->is_cached = false;
    return span;
}

void pf_large_cache_enable(struct pf_large_cache *cache, bool on)
{
    cache->is_enabled = on;
    cache->frees_left = 0;
}

/* The newest comes first, as it is the likeliest to be in the CPU's caches. It may be an eighth too large,
 * like the block of a size class, or have as much slack as a new span could. */
struct pf_span *pf_large_cache_pop(struct pf_large_cache *cache, size_t size, size_t alignment)
{
    if (!cache->is_enabled || size >= LARGEST_CACHED)
        return NULL;
    cache->frees_left = PF_LARGE_CACHE_SLOTS;
    size_t slack = pf_max(size < PF_CHUNK ? size / 8 : 0, PF_UNIT + PF_KIB);
    for (unsigned slot = cache->count; slot--;)
        if (cache->sizes[slot] - size <= slack &&
            !((uintptr_t)pf_large_block(cache->spans[slot]) & (alignment - 1)))
            return remove_at(cache, slot);
    return NULL;
}

/* A hook may cache a block for each that is freed, so the loops in this file are bounded. */
bool pf_large_cache_flush(struct pf_large_cache *cache)
{
    if (!cache->count)
        return false;
    cache->frees_left = 0;
    for (unsigned turns = cache->count; turns && cache->count; turns--)
        pf_page_heap_free(remove_at(cache, cache->count - 1));
    return true;
}

/* Not a block that realloc has grown, whose size will not recur, nor an altered one, which needs fresh pages.
 */
static bool is_cacheable(const struct pf_arena_binding *binding, const struct pf_span *span)
{
    return !span->has_grown && !pf_pagemap_is_altered(span->start, pf_span_end(span)) &&
           pf_page_heap_is_local(binding, span);
}

static bool make_room(struct pf_large_cache *cache, size_t bytes_to_leave)
{
    for (unsigned turns = cache->count;
         cache->count == PF_LARGE_CACHE_SLOTS || cached_bytes(cache) > bytes_to_leave; turns--) {
        if (!turns)
            return false;
        pf_page_heap_free(remove_at(cache, 0));
    }
    return true;
}

void pf_large_cache_push(struct pf_large_cache *cache, const struct pf_arena_binding *binding,
                         struct pf_span *span)
{
    size_t most_bytes = binding->arena ? 2 * PF_CHUNK : PF_MIB;
    /* While a program frees in bulk, the last blocks could each pin a huge page. */
    if (!cache->frees_left) {
        pf_page_heap_free(span);
        pf_large_cache_flush(cache);
        return;
    }
    cache->frees_left--;
    bool fits = span->size <= most_bytes && span->size < PF_CHUNK;
    /* A larger one is cached alone, if it is a temporary. */
    bool is_alone =
        !fits && span->size < LARGEST_CACHED && span->generation == PF_RECYCLED && !pf_first_touch_matters();
    if (!(fits || is_alone) || !is_cacheable(binding, span) ||
        !make_room(cache, fits ? most_bytes - span->size : 0)) {
        pf_page_heap_free(span);
        return;
    }
    span->is_cached = true;
    cache->sizes[cache->count] = (uint32_t)(span->size - span->offset);
    cache->spans[cache->count++] = span;
    atomic_store_explicit(&cache->bytes, cached_bytes(cache) + span->size, memory_order_relaxed);
}
