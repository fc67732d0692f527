#include "heap/purge.h"

#include "pages/pages.h"
#include "pages/usage.h"

struct release_search {
    uint64_t cutoff_ms;
    size_t goal;
    bool takes_clean;
    char *start, *end; /* the run that was taken out */
};

static bool is_releasable(const struct pf_arena *arena, const char *at, const struct release_search *search)
{
    const struct pf_chunk *chunk = pf_pagemap_chunk(at);
    return (at < arena->permanent_start || at >= arena->permanent_end) &&
           chunk->idle_since_ms <= search->cutoff_ms && (chunk->dirty_free || search->takes_clean);
}

/* Takes the highest run of old, whole pages out of `span`, since blocks are cut from its low end. */
static bool take_idle_run(struct pf_span *span, void *context)
{
    /* Each hole costs a mapping, of which a process may have 65,530. */
    enum { MANY_RANGES = 16384 };
    size_t least = pf_registry_count() > MANY_RANGES ? 64 * PF_MIB : PF_CHUNK;
    struct release_search *search = context;
    struct pf_arena *arena = span->arena;
    char *floor = (char *)pf_align_up((uintptr_t)span->start, PF_CHUNK);
    for (char *top = (char *)pf_align_down((uintptr_t)pf_span_end(span), PF_CHUNK); top > floor;
         top -= PF_CHUNK) {
        char *end = top;
        while (top > floor && is_releasable(arena, top - PF_CHUNK, search))
            top -= PF_CHUNK;
        char *start = (size_t)(end - top) > search->goal ? end - pf_align_up(search->goal, PF_CHUNK) : top;
        if (start < end)
            pf_pages_narrow(&start, &end);
        if ((size_t)(end - start) < least)
            continue;
        pf_extents_delete_span(&arena->extents,
                               pf_extents_take(&arena->extents, span, start, (size_t)(end - start)));
        search->start = start;
        search->end = end;
        return true;
    }
    return false;
}

size_t pf_arena_release(struct pf_arena *arena, uint64_t cutoff_ms, size_t goal)
{
    size_t released = 0;
    unsigned bins_left = PF_EXTENT_BINS;
    while (released < goal) {
        struct release_search search = {
            .cutoff_ms = cutoff_ms, .goal = goal - released, .takes_clean = goal == SIZE_MAX};
        pf_heap_lock(&arena->lock);
        bool found = arena->mapped && pf_extents_reserve(&arena->extents) &&
                     pf_extents_search(&arena->extents, PF_CHUNK, &bins_left, take_idle_run, &search);
        if (found)
            released += pf_max(pf_arena_remove_chunks(arena, search.start, search.end), 1);
        pf_heap_unlock(&arena->lock);
        if (!found)
            break;
        pf_pages_unmap(search.start, (size_t)(search.end - search.start));
    }
    return released;
}

struct purge_search {
    uint64_t cutoff_ms;
    size_t goal, thin;
    struct pf_span *taken;
    size_t dirty;
};

/* Takes the first stretch of chunks that are thin and old enough out of `span`. */
static bool take_hole(struct pf_span *span, void *context)
{
    struct purge_search *search = context;
    size_t page = pf_os_base_page_size();
    char *end = (char *)pf_align_down((uintptr_t)pf_span_end(span), page), *start = NULL;
    char *at = (char *)pf_align_up((uintptr_t)span->start, page);
    for (char *next; at < end && search->dirty < search->goal; at = next) {
        const struct pf_chunk *chunk = pf_pagemap_chunk(at);
        next = pf_chunk_part_end(at, end);
        bool is_thin = chunk->dirty_free && PF_CHUNK - chunk->used >= search->thin;
        size_t dirty =
            is_thin && chunk->idle_since_ms <= search->cutoff_ms ? pf_occupancy_dirty(at, next) : 0;
        if (!dirty && start)
            break;
        start = start || !dirty ? start : at;
        search->dirty += dirty;
    }
    if (!start)
        return false;
    search->taken = pf_extents_take(&span->arena->extents, span, start, (size_t)(at - start));
    pf_occupancy_begin_purge(&span->arena->occupancy, start, at);
    return true;
}

/* A search walks every free span, so after one that fails, the next waits until a sixteenth more is dirty. */
static bool find_hole(struct pf_arena *arena, unsigned *bins_left, struct purge_search *search)
{
    size_t dirty = pf_stat(&arena->occupancy.idle) + pf_stat(&arena->occupancy.holes);
    bool takes_any_age = search->cutoff_ms == UINT64_MAX && search->goal < SIZE_MAX / 2;
    size_t before = arena->failed_search.dirty = pf_min(arena->failed_search.dirty, dirty);
    if (!dirty ||
        (takes_any_age && search->thin >= arena->failed_search.thin && dirty < before + before / 16) ||
        !pf_extents_reserve(&arena->extents))
        return false;
    size_t least = search->thin == PF_CHUNK ? PF_CHUNK : 4 * PF_UNIT;
    if (pf_extents_search(&arena->extents, least, bins_left, take_hole, search))
        return true;
    if (takes_any_age && search->thin < PF_CHUNK) {
        arena->failed_search.dirty = dirty;
        arena->failed_search.thin = search->thin;
    }
    return false;
}

size_t pf_arena_purge(struct pf_arena *arena, uint64_t cutoff_ms, size_t goal, size_t thin)
{
    size_t purged = 0;
    unsigned bins_left = PF_EXTENT_BINS;
    for (bool is_clean = true; is_clean && purged < goal;) {
        struct purge_search search = {.cutoff_ms = cutoff_ms, .goal = goal - purged, .thin = thin};
        pf_heap_lock(&arena->lock);
        bool found = find_hole(arena, &bins_left, &search);
        pf_heap_unlock(&arena->lock);
        if (!found)
            break;
        struct pf_span *hole = search.taken;
        if (!purged)
            pf_usage_before_release();
        is_clean = pf_pages_discard(hole->start, hole->size);
        purged += is_clean ? search.dirty : 0;
        pf_heap_lock(&arena->lock);
        pf_occupancy_end_purge(&arena->occupancy, hole->start, pf_span_end(hole), is_clean);
        pf_extents_add(&arena->extents, hole);
        pf_heap_unlock(&arena->lock);
    }
    return purged;
}
