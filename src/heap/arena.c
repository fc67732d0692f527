#include "heap/arena.h"

#include "base/log.h"
#include "os/memlock.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/keep.h"
#include "pages/pages.h"
#include "pages/promotion.h"

#include <string.h>

/* Holds the arena's statistics against its free spans. The more of those there are, the longer it waits until
 * the next time, so that the cost of a change stays constant. */
static void check_invariants(struct pf_arena *arena)
{
    size_t free = 0, dirty = 0, steps = 0;
    for (unsigned bin = 0; bin < PF_EXTENT_BINS; bin++) {
        const struct pf_span *first = arena->extents.bins[bin];
        for (const struct pf_span *span = first; span; span = span->next == first ? NULL : span->next) {
            pf_extents_check(&arena->extents, span, bin);
            free += span->size;
            for (char *at = span->start, *next; at < pf_span_end(span); at = next, steps++)
                dirty += pf_occupancy_dirty(at, next = pf_chunk_part_end(at, pf_span_end(span)));
        }
    }
    const struct pf_occupancy *stats = &arena->occupancy;
    PF_HEAP_ASSERT(free + pf_stat(&stats->used) == arena->mapped, "an arena's spans do not add up", arena);
    PF_HEAP_ASSERT(dirty == pf_stat(&stats->idle) + pf_stat(&stats->holes),
                   "an arena's dirty bytes do not add up", arena);
    arena->changes_until_check = steps / 16;
}

static void unlock_after_change(struct pf_arena *arena)
{
    if (PF_HEAP_DEBUG && !arena->changes_until_check--)
        check_invariants(arena);
    pf_thread.release_is_due |= pf_occupancy_needs_check(&arena->occupancy);
    pf_heap_unlock(&arena->lock);
}

static bool add_chunks(struct pf_arena *arena, char *start, size_t size)
{
    if (!pf_pagemap_cover(start, size)) {
        pf_pages_drop(start, size);
        return false;
    }
    uint64_t now = pf_os_now_ms();
    for (char *at = start; at < start + size; at += PF_CHUNK) {
        struct pf_chunk *chunk = pf_pagemap_chunk(at);
        for (unsigned word = 0; word < PF_CHUNK_WORDS; word++) {
            atomic_store_explicit(&chunk->dirty[word], 0, memory_order_relaxed);
            atomic_store_explicit(&chunk->altered[word], 0, memory_order_relaxed);
        }
        chunk->used = chunk->dirty_free = 0;
        chunk->was_purged = false;
        chunk->uses = (struct pf_chunk_uses){0};
        chunk->idle_since_ms = now;
        chunk->arena = arena;
        /* A program that keeps its heap expects no fault when it reuses memory. */
        if (pf_pages_heap_is_kept())
            pf_pagemap_set_unit(at, NULL);
    }
    arena->mapped += size;
    pf_extents_add(&arena->extents, pf_extents_new_span(&arena->extents, arena, start, size));
    return true;
}

/* Steps grow with the arena, to keep the mappings few. Untouched THP costs nothing, but every mapped
 * hugetlb page is one that another job cannot have. Locked memory and address space may be short too. */
static struct pf_request request_for(const struct pf_arena *arena, size_t size, enum pf_growth growth)
{
    struct pf_candidates candidates;
    pf_candidates_for(&arena->choice, &candidates);
    size_t step = candidates.list[0].source == PF_SOURCE_HUGETLB ? arena->mapped / 64 : arena->mapped / 4;
    if (pf_os_future_is_locked())
        step = 0;
    else if (step > PF_CHUNK)
        step = pf_min(step, pf_os_address_limit() / 256);
    return (struct pf_request){.region = PF_REGION_HEAP,
                               .choice = arena->choice,
                               .size = pf_max(size, pf_min(step, 32 * PF_MIB)),
                               .alignment = PF_CHUNK,
                               .node = -1,
                               .exact = growth == PF_GROW_EXACT};
}

static bool grow_at(struct pf_arena *arena, char *start, const struct pf_request *request)
{
    size_t mapped;
    return pf_pages_map_at(request, start, &mapped) == 0 && add_chunks(arena, start, mapped);
}

/* Returns a free span of at least `size` bytes, or NULL. A free span that ends where the new memory starts
 * counts towards it. */
static struct pf_span *grow(struct pf_arena *arena, size_t size, enum pf_growth growth)
{
    struct pf_request request = request_for(arena, size, growth);
    char *room = pf_pages_hint(arena->window, &request);
    struct pf_span *tail = pf_extents_free_at(arena, room - 1);
    if (tail && tail->size >= size)
        return tail;
    char *start = tail ? tail->start : room;
    request = request_for(arena, size - (size_t)(room - start), growth);
    if (grow_at(arena, room, &request))
        return pf_pagemap_span(start);

    struct pf_range range;
    request.size = size;
    if (pf_pages_map(&request, &range) != 0 || !add_chunks(arena, range.start, range.size))
        return NULL;
    return pf_extents_find(&arena->extents, size);
}

/* Room between blocks is resident when it shares a huge page with one. A huge page that comes on demand
 * has a bound of its own, which blocks that are costly to copy may draw on. */
static bool can_spare_room(const struct pf_arena *arena, size_t size)
{
    if (size >= PF_CHUNK / 4 && pf_promotion_is_on_demand(PF_REGION_HEAP) &&
        !pf_registry_source_bytes(PF_SOURCE_HUGETLB))
        return true;
    size_t used = pf_stat(&arena->occupancy.used);
    return arena->occupancy.busy - used < 12 * PF_MIB + used / 32;
}

/* Finds a span with room for a block to grow into. Free chunks are soon unmapped, so this may have to map the
 * room, which it does only where untouched addresses cost nothing. */
static struct pf_span *find_roomy(struct pf_arena *arena, size_t size, enum pf_growth growth, size_t *gap)
{
    size_t room = pf_min(32 * size, 32 * PF_MIB);
    bool is_free = !pf_registry_source_bytes(PF_SOURCE_HUGETLB) &&
                   arena->choice.source != PF_SOURCE_HUGETLB && !pf_os_future_is_locked() &&
                   pf_os_address_limit() / 256 >= room;
    if (growth == PF_GROW_ANY && size < 4 * PF_CHUNK && is_free && !pf_extents_find(&arena->extents, room))
        grow(arena, room, growth);
    return pf_extents_reserve(&arena->extents) ? pf_extents_find_roomy(&arena->extents, size, gap) : NULL;
}

struct pf_span *pf_arena_alloc(struct pf_arena *arena, const struct pf_span_request *wanted,
                               enum pf_growth growth)
{
    size_t padded = wanted->size + wanted->alignment - PF_UNIT;
    size_t gap = 0;
    struct pf_span *span = NULL;
    pf_heap_lock(&arena->lock);
    if (pf_extents_reserve(&arena->extents)) {
        span = wanted->has_grown && can_spare_room(arena, padded) ? find_roomy(arena, padded, growth, &gap)
                                                                  : pf_extents_find(&arena->extents, padded);
        if (!span && growth != PF_GROW_NEVER)
            span = grow(arena, padded, growth);
    }
    if (span) {
        char *start = span->start + gap;
        start += (wanted->phase - (uintptr_t)start) & (wanted->alignment - 1);
        span = pf_extents_take(&arena->extents, span, start, wanted->size);
        span->offset = pf_colouring_next(&arena->colouring, start);
        span->has_grown = wanted->has_grown;
        if (wanted->slab) {
            span->state = PF_SPAN_SLAB;
            pf_pagemap_set_all(span, span);
        }
        span->is_fresh = pf_occupancy_alloc(&arena->occupancy, start, start + wanted->size);
        span->generation = pf_occupancy_next_generation(&arena->occupancy, wanted->size);
    }
    unlock_after_change(arena);
    return span;
}

void pf_arena_free(struct pf_span *span)
{
    struct pf_arena *arena = span->arena;
    pf_heap_lock(&arena->lock);
    if (span->state == PF_SPAN_SLAB)
        pf_pagemap_set_all(span, NULL);
    pf_occupancy_free(&arena->occupancy, span->start, pf_span_end(span));
    pf_occupancy_count_freed(&arena->occupancy, span->generation, span->size);
    pf_thread.release_is_due |= pf_pagemap_chunk(span->start)->idle_since_ms >= arena->check_from_ms;
    pf_extents_add(&arena->extents, span);
    unlock_after_change(arena);
}

/* The free span after a block, grown to `size` bytes if nothing is mapped beyond it; or NULL. */
static struct pf_span *free_after(struct pf_arena *arena, char *end, size_t size)
{
    struct pf_span *next = pf_extents_free_at(arena, end);
    char *limit = next ? pf_span_end(next) : end;
    if (limit >= end + size)
        return next;
    if (!arena->window || pf_pagemap_arena(limit))
        return NULL;
    struct pf_request request = request_for(arena, (size_t)(end + size - limit), PF_GROW_EXACT);
    return grow_at(arena, limit, &request) ? pf_pagemap_span(end) : NULL;
}

bool pf_arena_resize(struct pf_span *span, size_t size)
{
    struct pf_arena *arena = span->arena;
    struct pf_extents *extents = &arena->extents;
    char *old_end = pf_span_end(span), *new_end = span->start + size;
    struct pf_span *next = NULL;
    pf_heap_lock(&arena->lock);
    bool possible = pf_extents_reserve(extents) &&
                    (new_end <= old_end || (next = free_after(arena, old_end, size - span->size)) != NULL);
    if (next) {
        pf_extents_delete_span(extents, pf_extents_take(extents, next, old_end, size - span->size));
        span->is_fresh = pf_occupancy_alloc(&arena->occupancy, old_end, new_end);
        span->has_grown = true;
    }
    if (possible) {
        pf_pagemap_set_unit(old_end - 1, NULL);
        span->size = size;
        pf_pagemap_set_ends(span, span);
    }
    if (possible && new_end < old_end) {
        pf_occupancy_free(&arena->occupancy, new_end, old_end);
        pf_extents_add(extents, pf_extents_new_span(extents, arena, new_end, (size_t)(old_end - new_end)));
    }
    unlock_after_change(arena);
    return possible;
}

void pf_arena_add_permanent(struct pf_arena *arena, const struct pf_range *range)
{
    pf_heap_lock(&arena->lock);
    if (pf_extents_reserve(&arena->extents) && add_chunks(arena, range->start, range->size)) {
        arena->permanent_start = range->start;
        arena->permanent_end = pf_range_end(range);
    }
    pf_heap_unlock(&arena->lock);
}

size_t pf_arena_remove_chunks(struct pf_arena *arena, char *start, char *end)
{
    for (char *at = start; at < end; at += PF_CHUNK)
        pf_pagemap_chunk(at)->arena = NULL;
    arena->mapped -= (size_t)(end - start);
    return pf_occupancy_drop(&arena->occupancy, start, end);
}

/* Maps the chunks before and after the place to which `inner` bytes will move, and checks that the place
 * itself is unmapped. */
static bool map_around(struct pf_arena *arena, char *room, size_t inner, struct pf_request *request)
{
    size_t rest = request->size - PF_CHUNK - inner;
    char *trial;
    for (size_t done = 0; done < inner; done += PF_CHUNK) {
        if (pf_vm_map(room + PF_CHUNK + done, PF_CHUNK, MAP_PRIVATE | PF_MAP_CLOSED, -1, &trial) != 0)
            return false;
        pf_vm_unmap(trial, PF_CHUNK);
    }
    request->size = rest;
    if (!pf_pagemap_cover(room, PF_CHUNK + inner) || !pf_extents_reserve(&arena->extents) ||
        !grow_at(arena, room + PF_CHUNK + inner, request))
        return false;
    request->size = PF_CHUNK;
    return pf_extents_reserve(&arena->extents) && grow_at(arena, room, request);
}

/* mremap cannot move a range that spans two mappings. One chunk never does. */
static void move_chunks(struct pf_range from, char *to)
{
    struct pf_range moved = from;
    moved.start = to;
    pf_promotion_track(&moved);
    pf_registry_remove(from.start, from.size);
    for (size_t done = 0; done < from.size; done += PF_CHUNK)
        if (pf_vm_replace(from.start + done, to + done, PF_CHUNK) != 0)
            pf_die("the kernel would not move all of a block that is growing. Raise vm.max_map_count");
    pf_promotion_move(from.start, to, from.size);
    pf_promotion_forget(from.start, from.size);
    pf_registry_add(&moved);
}

/* Gives back a part of a span that no longer has a descriptor. */
static void free_part(struct pf_arena *arena, char *start, char *end)
{
    if (start < end)
        pf_extents_add(&arena->extents,
                       pf_extents_new_span(&arena->extents, arena, start, (size_t)(end - start)));
}

struct pf_span *pf_arena_relocate(struct pf_span *span, size_t size)
{
    struct pf_arena *arena = span->arena;
    char *start = span->start, *end = pf_span_end(span);
    char *first = (char *)pf_align_up((uintptr_t)start, PF_CHUNK),
         *last = (char *)pf_align_down((uintptr_t)end, PF_CHUNK);
    struct pf_range inner;
    if (!arena->window || arena->permanent_start || !pf_registry_next_part(first, last, &inner) ||
        pf_range_end(&inner) != last || inner.start != first || inner.backing.source == PF_SOURCE_HUGETLB ||
        inner.backing.page_size > PF_CHUNK)
        return NULL;
    pf_vm_announce(first, inner.size);

    pf_heap_lock(&arena->lock);
    struct pf_request request = request_for(arena, 0, PF_GROW_EXACT);
    request.size = PF_CHUNK + pf_align_up(pf_max(size - (size_t)(first - start), inner.size + 1), PF_CHUNK);
    char *room = pf_pages_hint(arena->window, &request), *to = room + PF_CHUNK - (first - start);
    struct pf_span *moved = NULL;
    if (map_around(arena, room, inner.size, &request) && pf_extents_reserve(&arena->extents)) {
        /* Another arena may get the old addresses as soon as they are unmapped. */
        size_t offset = span->offset;
        pf_occupancy_free(&arena->occupancy, start, end);
        pf_extents_delete_span(&arena->extents, span);
        pf_arena_remove_chunks(arena, first, last);
        move_chunks(inner, room + PF_CHUNK);
        add_chunks(arena, room + PF_CHUNK, inner.size);
        moved = pf_extents_take(&arena->extents, pf_extents_free_around(arena, room), to, size);
        pf_occupancy_alloc(&arena->occupancy, to, to + size);
        moved->offset = offset;
        moved->has_grown = true;
        moved->generation = 0;
        memcpy(to, start, (size_t)(first - start));
        memcpy(to + (last - start), last, (size_t)(end - last));

        free_part(arena, start, first);
        free_part(arena, last, end);
    }
    unlock_after_change(arena);
    return moved;
}
