#include "heap/arena.h"

#include "base/log.h"
#include "os/memlock.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/keep.h"
#include "pages/pages.h"
#include "pages/promotion.h"

#include <string.h>

PF_THREAD_LOCAL bool pf_arenas_have_moved;
atomic_uint_least64_t pf_arenas_review_ms;

static struct pf_page_choice heap_page_choice;
static PF_THREAD_LOCAL volatile unsigned locks_held;

void pf_heap_lock(struct pf_lock *lock)
{
    locks_held++;
    pf_lock(lock);
}

void pf_heap_unlock(struct pf_lock *lock)
{
    pf_unlock(lock);
    locks_held--;
}

bool pf_heap_lock_held(void)
{
    return locks_held != 0;
}

void pf_arena_set_page_choice(const struct pf_page_choice *choice)
{
    heap_page_choice = *choice;
}

static void unlock_after_change(struct pf_arena *arena)
{
    pf_arenas_have_moved |= pf_occupancy_has_moved(&arena->occupancy);
    pf_heap_unlock(&arena->lock);
}

static bool adopt(struct pf_arena *arena, char *start, size_t size)
{
    if (!pf_map_cover(start, size)) {
        pf_pages_drop(start, size);
        return false;
    }
    uint64_t now = pf_os_now_ms();
    for (char *at = start; at < start + size; at += PF_FRAME) {
        struct pf_frame *frame = pf_map_frame(at);
        for (unsigned word = 0; word < PF_FRAME_WORDS; word++) {
            atomic_store_explicit(&frame->dirty[word], 0, memory_order_relaxed);
            atomic_store_explicit(&frame->altered[word], 0, memory_order_relaxed);
        }
        frame->used = frame->dirty_free = 0;
        frame->was_purged = false;
        frame->uses = (struct pf_frame_uses){0};
        frame->idle_since_ms = now;
        frame->arena = arena;
        /* A program that keeps its heap expects no fault when it reuses memory. */
        if (pf_pages_heap_is_kept())
            pf_map_set_unit(at, NULL);
    }
    arena->mapped += size;
    pf_extents_add(&arena->extents, pf_extents_describe(&arena->extents, arena, start, size));
    return true;
}

/* Steps grow with the arena, to keep the mappings few. Untouched THP costs nothing, but every mapped
 * hugetlb page is one that another job cannot have. Locked memory and address space may be short too. */
static struct pf_request request_for(const struct pf_arena *arena, size_t size, enum pf_growth growth)
{
    struct pf_candidates candidates;
    pf_candidates_for(&heap_page_choice, &candidates);
    size_t step = candidates.list[0].source == PF_SOURCE_HUGETLB ? arena->mapped / 64 : arena->mapped / 4;
    if (pf_os_future_is_locked())
        step = 0;
    else if (step > PF_FRAME)
        step = pf_min(step, pf_os_address_limit() / 256);
    return (struct pf_request){.region = PF_REGION_HEAP,
                               .choice = heap_page_choice,
                               .size = pf_max(size, pf_min(step, 32 * PF_MIB)),
                               .alignment = PF_FRAME,
                               .node = -1,
                               .exact = growth == PF_GROW_EXACT};
}

static bool grow_at(struct pf_arena *arena, char *start, const struct pf_request *request)
{
    size_t mapped;
    return pf_pages_map_at(request, start, &mapped) == 0 && adopt(arena, start, mapped);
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
        return pf_map_span(start);

    struct pf_range range;
    request.size = size;
    if (pf_pages_map(&request, &range) != 0 || !adopt(arena, range.start, range.size))
        return NULL;
    return pf_extents_find(&arena->extents, size);
}

/* Room between blocks is resident when it shares a huge page with one. */
static bool can_spare_room(const struct pf_arena *arena)
{
    size_t used = pf_figure(&arena->occupancy.used);
    return arena->occupancy.busy - used < 12 * PF_MIB + used / 32;
}

/* Idle pages go back soon, so the room may have to be mapped. Only where untouched addresses cost nothing. */
static struct pf_span *find_roomy(struct pf_arena *arena, size_t size, enum pf_growth growth, size_t *gap)
{
    size_t room = pf_min(32 * size, 32 * PF_MIB);
    bool is_free = !pf_registry_source_bytes(PF_SOURCE_HUGETLB) &&
                   heap_page_choice.source != PF_SOURCE_HUGETLB && !pf_os_future_is_locked() &&
                   pf_os_address_limit() / 256 >= room;
    if (growth == PF_GROW_ANY && size < PF_FRAME && is_free && !pf_extents_find(&arena->extents, room))
        grow(arena, room, growth);
    return pf_extents_prepare(&arena->extents) ? pf_extents_find_roomy(&arena->extents, size, gap) : NULL;
}

struct pf_span *pf_arena_take(struct pf_arena *arena, const struct pf_shape *shape, enum pf_growth growth)
{
    size_t padded = shape->size + shape->alignment - PF_UNIT;
    size_t gap = 0;
    struct pf_span *span = NULL;
    pf_heap_lock(&arena->lock);
    if (pf_extents_prepare(&arena->extents)) {
        span = shape->has_grown && can_spare_room(arena) ? find_roomy(arena, padded, growth, &gap)
                                                         : pf_extents_find(&arena->extents, padded);
        if (!span && growth != PF_GROW_NEVER)
            span = grow(arena, padded, growth);
    }
    if (span) {
        char *start = span->start + gap;
        start += (shape->phase - (uintptr_t)start) & (shape->alignment - 1);
        span = pf_extents_take(&arena->extents, span, start, shape->size);
        span->offset = pf_palette_colour(&arena->palette, start);
        span->has_grown = shape->has_grown;
        if (shape->slab) {
            span->state = PF_SPAN_SLAB;
            pf_map_set_all(span, span);
        }
        span->is_fresh = pf_occupancy_take(&arena->occupancy, start, start + shape->size);
        span->generation = pf_occupancy_succeed(&arena->occupancy, shape->size);
    }
    unlock_after_change(arena);
    return span;
}

void pf_arena_give(struct pf_span *span)
{
    struct pf_arena *arena = span->arena;
    pf_heap_lock(&arena->lock);
    if (span->state == PF_SPAN_SLAB)
        pf_map_set_all(span, NULL);
    pf_occupancy_give(&arena->occupancy, span->start, pf_span_end(span));
    pf_occupancy_bequeath(&arena->occupancy, span->generation, span->size);
    pf_arenas_have_moved |= pf_map_frame(span->start)->idle_since_ms >=
                            atomic_load_explicit(&pf_arenas_review_ms, memory_order_relaxed);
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
    if (!arena->window || pf_map_arena(limit))
        return NULL;
    struct pf_request request = request_for(arena, (size_t)(end + size - limit), PF_GROW_EXACT);
    return grow_at(arena, limit, &request) ? pf_map_span(end) : NULL;
}

bool pf_arena_resize(struct pf_span *span, size_t size)
{
    struct pf_arena *arena = span->arena;
    struct pf_extents *extents = &arena->extents;
    char *old_end = pf_span_end(span), *new_end = span->start + size;
    struct pf_span *next = NULL;
    pf_heap_lock(&arena->lock);
    bool possible = pf_extents_prepare(extents) &&
                    (new_end <= old_end || (next = free_after(arena, old_end, size - span->size)) != NULL);
    if (next) {
        pf_extents_forget(extents, pf_extents_take(extents, next, old_end, size - span->size));
        span->is_fresh = pf_occupancy_take(&arena->occupancy, old_end, new_end);
        span->has_grown = true;
    }
    if (possible) {
        pf_map_set_unit(old_end - 1, NULL);
        span->size = size;
        pf_map_set_ends(span, span);
    }
    if (possible && new_end < old_end) {
        pf_occupancy_give(&arena->occupancy, new_end, old_end);
        pf_extents_add(extents, pf_extents_describe(extents, arena, new_end, (size_t)(old_end - new_end)));
    }
    unlock_after_change(arena);
    return possible;
}

void pf_arena_stock(struct pf_arena *arena, const struct pf_range *range)
{
    pf_heap_lock(&arena->lock);
    if (pf_extents_prepare(&arena->extents) && adopt(arena, range->start, range->size)) {
        arena->kept_start = range->start;
        arena->kept_end = pf_range_end(range);
    }
    pf_heap_unlock(&arena->lock);
}

size_t pf_arena_disown(struct pf_arena *arena, char *start, char *end)
{
    for (char *at = start; at < end; at += PF_FRAME)
        pf_map_frame(at)->arena = NULL;
    arena->mapped -= (size_t)(end - start);
    return pf_occupancy_drop(&arena->occupancy, start, end);
}

/* Maps the frames around the place to which `inner` bytes will move, and makes sure that those are free. */
static bool surround(struct pf_arena *arena, char *room, size_t inner, struct pf_request *request)
{
    size_t rest = request->size - PF_FRAME - inner;
    char *trial;
    for (size_t done = 0; done < inner; done += PF_FRAME) {
        if (pf_vm_map(room + PF_FRAME + done, PF_FRAME, MAP_PRIVATE | PF_MAP_CLOSED, -1, &trial) != 0)
            return false;
        pf_vm_unmap(trial, PF_FRAME);
    }
    request->size = rest;
    if (!pf_map_cover(room, PF_FRAME + inner) || !pf_extents_prepare(&arena->extents) ||
        !grow_at(arena, room + PF_FRAME + inner, request))
        return false;
    request->size = PF_FRAME;
    return pf_extents_prepare(&arena->extents) && grow_at(arena, room, request);
}

/* A frame at a time never spans two mappings. */
static void move_frames(struct pf_range from, char *to)
{
    struct pf_range moved = from;
    moved.start = to;
    pf_promotion_track(&moved);
    pf_registry_remove(from.start, from.size);
    for (size_t done = 0; done < from.size; done += PF_FRAME)
        if (pf_vm_replace(from.start + done, to + done, PF_FRAME) != 0)
            pf_die("the kernel would not move all of a block that is growing. Raise vm.max_map_count");
    pf_promotion_move(from.start, to, from.size);
    pf_promotion_forget(from.start, from.size);
    pf_registry_add(&moved);
}

/* Gives back a part of a span that no longer has a descriptor. */
static void give_part(struct pf_arena *arena, char *start, char *end)
{
    if (start < end)
        pf_extents_add(&arena->extents,
                       pf_extents_describe(&arena->extents, arena, start, (size_t)(end - start)));
}

struct pf_span *pf_arena_relocate(struct pf_span *span, size_t size)
{
    struct pf_arena *arena = span->arena;
    char *start = span->start, *end = pf_span_end(span);
    char *first = (char *)pf_align_up((uintptr_t)start, PF_FRAME),
         *last = (char *)pf_align_down((uintptr_t)end, PF_FRAME);
    struct pf_range inner;
    if (!arena->window || arena->kept_start || !pf_registry_next_part(first, last, &inner) ||
        pf_range_end(&inner) != last || inner.start != first || inner.backing.source == PF_SOURCE_HUGETLB ||
        inner.backing.page_size > PF_FRAME)
        return NULL;
    pf_vm_announce(first, inner.size);

    pf_heap_lock(&arena->lock);
    struct pf_request request = request_for(arena, 0, PF_GROW_EXACT);
    request.size = PF_FRAME + pf_align_up(pf_max(size - (size_t)(first - start), inner.size + 1), PF_FRAME);
    char *room = pf_pages_hint(arena->window, &request), *to = room + PF_FRAME - (first - start);
    struct pf_span *moved = NULL;
    if (surround(arena, room, inner.size, &request) && pf_extents_prepare(&arena->extents)) {
        /* Another arena may get the old addresses as soon as they are unmapped. */
        size_t offset = span->offset;
        pf_occupancy_give(&arena->occupancy, start, end);
        pf_extents_forget(&arena->extents, span);
        pf_arena_disown(arena, first, last);
        move_frames(inner, room + PF_FRAME);
        adopt(arena, room + PF_FRAME, inner.size);
        moved = pf_extents_take(&arena->extents, pf_extents_free_around(arena, room), to, size);
        pf_occupancy_take(&arena->occupancy, to, to + size);
        moved->offset = offset;
        moved->has_grown = true;
        moved->generation = 0;
        memcpy(to, start, (size_t)(first - start));
        memcpy(to + (last - start), last, (size_t)(end - last));

        give_part(arena, start, first);
        give_part(arena, last, end);
    }
    unlock_after_change(arena);
    return moved;
}
