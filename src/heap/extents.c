#include "heap/extents.h"

#include "heap/debug.h"

enum { DESCRIPTORS_NEEDED = 6, CANDIDATES = 8, NEAR_MISSES = 64 };

/* One bin for each size below 16 units, then eight for each doubling. */
static unsigned bin_of(size_t size)
{
    size_t units = size / PF_UNIT;
    if (units < 16)
        return (unsigned)units;
    unsigned shift = 60 - (unsigned)__builtin_clzl(units);
    return (unsigned)pf_min(8 * (size_t)shift + (units >> shift), PF_EXTENT_BINS - 1);
}

static void keep_spare(struct pf_extents *extents, struct pf_span *span)
{
    span->next = extents->spare;
    extents->spare = span;
    extents->spare_count++;
}

bool pf_extents_reserve(struct pf_extents *extents)
{
    while (extents->spare_count < DESCRIPTORS_NEEDED) {
        struct pf_span *span = pf_metadata_alloc(&extents->metadata, sizeof *span);
        if (!span)
            return false;
        keep_spare(extents, span);
    }
    return true;
}

struct pf_span *pf_extents_new_span(struct pf_extents *extents, struct pf_arena *arena, char *start,
                                    size_t size)
{
    struct pf_span *span = extents->spare;
    extents->spare = span->next;
    extents->spare_count--;
    span->arena = arena;
    span->start = start;
    span->size = size;
    return span;
}

void pf_extents_delete_span(struct pf_extents *extents, struct pf_span *span)
{
    pf_pagemap_set_ends(span, NULL);
    keep_spare(extents, span);
}

static void insert_free(struct pf_extents *extents, struct pf_span *span)
{
    unsigned bin = bin_of(span->size);
    span->state = PF_SPAN_FREE;
    pf_pagemap_set_ends(span, span);
    pf_span_list_append(&extents->bins[bin], span);
    extents->bins[bin] = span;
    extents->filled[bin / 64] |= (uint64_t)1 << bin % 64;
}

static void remove_free(struct pf_extents *extents, struct pf_span *span)
{
    unsigned bin = bin_of(span->size);
    pf_span_list_remove(&extents->bins[bin], span);
    if (!extents->bins[bin])
        extents->filled[bin / 64] &= ~((uint64_t)1 << bin % 64);
}

static struct pf_span *span_at(const struct pf_arena *arena, const char *address)
{
    return pf_pagemap_arena(address) == arena ? pf_pagemap_span(address) : NULL;
}

struct pf_span *pf_extents_free_at(const struct pf_arena *arena, const char *address)
{
    struct pf_span *span = span_at(arena, address);
    return span && span->state == PF_SPAN_FREE ? span : NULL;
}

struct pf_span *pf_extents_free_around(const struct pf_arena *arena, const char *address)
{
    while (!span_at(arena, address))
        address -= PF_UNIT;
    return span_at(arena, address);
}

void pf_extents_add(struct pf_extents *extents, struct pf_span *span)
{
    struct pf_span *neighbours[] = {pf_extents_free_at(span->arena, span->start - 1),
                                    pf_extents_free_at(span->arena, pf_span_end(span))};
    pf_pagemap_set_ends(span, NULL);
    for (size_t i = 0; i < PF_COUNT(neighbours); i++) {
        struct pf_span *neighbour = neighbours[i];
        if (!neighbour)
            continue;
        remove_free(extents, neighbour);
        span->start = (char *)pf_min((uintptr_t)span->start, (uintptr_t)neighbour->start);
        span->size += neighbour->size;
        pf_extents_delete_span(extents, neighbour);
    }
    insert_free(extents, span);
}

static struct pf_span *best_in(struct pf_span *list, size_t size)
{
    struct pf_span *best = NULL, *span = list;
    unsigned fitting = 0, seen = 0;
    do {
        if (span->size >= size) {
            fitting++;
            if (!best || span->size < best->size ||
                (span->size == best->size &&
                 pf_pagemap_chunk(span->start)->used > pf_pagemap_chunk(best->start)->used))
                best = span;
        }
        span = span->next;
    } while (span != list && fitting < CANDIDATES && ++seen < NEAR_MISSES);
    return best;
}

struct pf_span *pf_extents_find(const struct pf_extents *extents, size_t size)
{
    for (unsigned bin = bin_of(size); bin < PF_EXTENT_BINS;) {
        uint64_t filled = extents->filled[bin / 64] >> bin % 64;
        if (!filled) {
            bin = (bin | 63) + 1;
            continue;
        }
        bin += (unsigned)__builtin_ctzl(filled);
        struct pf_span *best = best_in(extents->bins[bin++], size);
        if (best)
            return best;
    }
    return NULL;
}

struct pf_span *pf_extents_find_roomy(const struct pf_extents *extents, size_t size, size_t *gap)
{
    enum { MOST_ROOM = 32, LEAST_ROOM = 4 }; /* in multiples of the block, so that equal ones still pack */
    for (size_t room = MOST_ROOM; room >= LEAST_ROOM; room /= 2) {
        struct pf_span *span = pf_extents_find(extents, room * size);
        if (span) {
            const struct pf_span *before = span_at(span->arena, span->start - 1);
            *gap = before && before->has_grown ? room / 2 * size : 0;
            return span;
        }
    }
    *gap = 0;
    return pf_extents_find(extents, size);
}

struct pf_span *pf_extents_take(struct pf_extents *extents, struct pf_span *span, char *start, size_t size)
{
    char *end = start + size;
    remove_free(extents, span);
    if (span->start < start)
        insert_free(extents,
                    pf_extents_new_span(extents, span->arena, span->start, (size_t)(start - span->start)));
    if (end < pf_span_end(span))
        insert_free(extents,
                    pf_extents_new_span(extents, span->arena, end, (size_t)(pf_span_end(span) - end)));
    span->start = start;
    span->size = size;
    span->state = PF_SPAN_LARGE;
    pf_pagemap_set_ends(span, span);
    return span;
}

void pf_extents_check(const struct pf_extents *extents, const struct pf_span *span, unsigned bin)
{
    const char *start = span->start, *end = pf_span_end(span);
    PF_HEAP_ASSERT(span->state == PF_SPAN_FREE && span->next->previous == span && bin_of(span->size) == bin &&
                       extents->filled[bin / 64] >> bin % 64 & 1,
                   "a list of free spans is wrong", start);
    PF_HEAP_ASSERT(span_at(span->arena, start) == span && span_at(span->arena, end - 1) == span,
                   "the page map has lost a free span", start);
    PF_HEAP_ASSERT(!pf_extents_free_at(span->arena, end), "two free spans have not been coalesced", end);
}

bool pf_extents_search(struct pf_extents *extents, size_t size, unsigned *bins_left,
                       bool (*visit)(struct pf_span *, void *), void *context)
{
    for (; *bins_left > bin_of(size); --*bins_left) {
        struct pf_span **list = &extents->bins[*bins_left - 1];
        /* The list is rotated as it is searched, so the next search starts with spans that this one did not
         * see. */
        for (struct pf_span *first = *list; first;) {
            if ((*list)->size >= size && visit(*list, context))
                return true;
            *list = (*list)->next;
            if (*list == first)
                break;
        }
    }
    return false;
}
