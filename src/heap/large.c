#include "heap/large.h"

#include "heap/first_touch.h"
#include "heap/refill.h"
#include "heap/state.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/huge_table.h"
#include "pages/keep.h"
#include "pages/pages.h"
#include "pages/promotion.h"
#include "pages/usage.h"

#include <errno.h>
#include <string.h>

/* No address space is this large, and sums below it cannot overflow. */
#define TOO_LARGE ((size_t)1 << 48)

#define COLOUR_RANGE (4 * PF_KIB)
#define LEAST_ROOM (15 * (size_t)64)
#define MOVE_PAGES_FROM (4 * PF_CHUNK)
#define ALWAYS_DISCARD_FROM (32 * PF_MIB)

/* glibc gives a huge block fresh pages, of which a program may touch few. So ours gets dirty pages only if a
 * block of about its size came shortly before, as with a temporary. */
static bool repeats_a_size(size_t size)
{
    struct pf_large_state *state = &pf_heap.large;
    for (size_t i = 0; i < PF_COUNT(state->recent_sizes); i++)
        if (state->recent_sizes[i] + size / 8 - size <= size / 4)
            return true;
    state->recent_sizes[state->next_size++ % PF_COUNT(state->recent_sizes)] = size;
    return false;
}

static void make_fresh(const struct pf_span *span)
{
    int saved = errno;
    char *first = (char *)pf_align_up((uintptr_t)span->start, PF_CHUNK);
    char *last = (char *)pf_align_down((uintptr_t)pf_span_end(span), PF_CHUNK);
    size_t dirty = 0;
    for (char *at = first; at < last; at += PF_CHUNK)
        dirty += pf_occupancy_dirty(at, at + PF_CHUNK);
    if (dirty > ALWAYS_DISCARD_FROM / 2 && pf_page_heap_may_purge() && !pf_pages_heap_is_kept()) {
        pf_usage_before_release();
        pf_pages_discard(first, (size_t)(last - first));
    }
    errno = saved;
}

/* The colour is taken from the slack at the end of the span, of which there is at least LEAST_ROOM. So the
 * span's size does not depend on the colour, and a freed span fits the next request of the same size. */
static struct pf_span *alloc_span(struct pf_tcache *cache, size_t size, size_t alignment, bool has_grown)
{
    if (size >= TOO_LARGE || alignment >= TOO_LARGE)
        return NULL;
    /* Smaller blocks of other sizes fall in different cache sets anyway, and would waste much on a further
     * unit. */
    bool needs_colour = size >= 128 * PF_KIB || size % (16 * PF_KIB) == 0;
    size_t room = alignment <= COLOUR_RANGE && needs_colour ? LEAST_ROOM : 0;
    struct pf_span_request wanted = {.size = pf_align_up(pf_max(size, 1) + room, PF_UNIT),
                                     .alignment = pf_max(alignment, PF_UNIT),
                                     .has_grown = has_grown};
    struct pf_span *span = pf_refill_span(cache, &wanted);
    if (span) {
        room = pf_min(wanted.size - size, COLOUR_RANGE);
        span->offset = pf_align_down(span->offset * room / COLOUR_RANGE, pf_max(alignment, 64));
        if (size >= ALWAYS_DISCARD_FROM && !repeats_a_size(size))
            make_fresh(span);
        if (wanted.size >= PF_CHUNK)
            pf_first_touch_restore(span);
    }
    return span;
}

void *pf_large_alloc(struct pf_tcache *cache, size_t size, size_t alignment)
{
    struct pf_span *span = cache ? pf_large_cache_pop(&cache->large, size, alignment) : NULL;
    if (!span)
        span = alloc_span(cache, size, alignment, false);
    return span ? pf_large_block(span) : NULL;
}

static bool is_dirty(const char *address)
{
    size_t unit = (uintptr_t)address % PF_CHUNK / PF_UNIT;
    return atomic_load_explicit(&pf_pagemap_chunk(address)->dirty[unit / 64], memory_order_relaxed) >>
               unit % 64 &
           1;
}

static char *unit_end(const char *at, const char *end)
{
    return (char *)pf_min(pf_align_down((uintptr_t)at, PF_UNIT) + PF_UNIT, (uintptr_t)end);
}

/* glibc would move a block of this size by mremap, and touch none of it. So zeroes are not copied over
 * zeroes. */
static void copy(char *to, const char *from, size_t size)
{
    if (size < 128 * PF_KIB) {
        memcpy(to, from, size);
        return;
    }
    char *run = to, *end = to + size;
    for (char *at = to, *next; at < end; at = next) {
        next = unit_end(at, end);
        size_t part = (size_t)(next - at);
        if (!pf_is_zero(from + (at - to), part) || (is_dirty(at) && !pf_is_zero(at, part)))
            continue;
        memcpy(run, from + (run - to), (size_t)(at - run));
        run = next;
    }
    memcpy(run, from + (run - to), (size_t)(end - run));
}

static void write_zeroes(char *start, char *end)
{
    for (char *at = start, *next; at < end; at = next) {
        /* A page that reads as zero may not be resident, and writing to it would make it so. */
        bool may_be_thin = pf_huge_hints(at) & PF_HINT_UNPROVEN;
        next = may_be_thin ? unit_end(at, end) : pf_chunk_part_end(at, end);
        if (!may_be_thin || !pf_is_zero(at, (size_t)(next - at)))
            memset(at, 0, (size_t)(next - at));
    }
}

/* Zeroes a dirty range. Resident pages are written, which is cheaper, and their node is settled already.
 * The others, and all of a huge block, are purged, so that the thread that first touches them places them. */
static void clear(char *start, char *end)
{
    bool very_large = (size_t)(end - start) >= ALWAYS_DISCARD_FROM;
    char *first = (char *)pf_align_up((uintptr_t)start, PF_CHUNK);
    char *last = (char *)pf_align_down((uintptr_t)end, PF_CHUNK);
    if (first >= last || pf_pages_heap_is_kept()) {
        write_zeroes(start, end);
        return;
    }
    write_zeroes(start, first);
    write_zeroes(last, end);
    if (very_large)
        pf_usage_before_release();
    PF_EACH_PART (part, first, last) {
        bool hugetlb = part.backing.source == PF_SOURCE_HUGETLB;
        size_t step = hugetlb ? pf_min(part.backing.page_size, PF_CHUNK) : very_large ? part.size : PF_CHUNK;
        for (char *at = part.start; at < pf_range_end(&part); at += step) {
            bool there = pf_vm_resident(at) == 1;
            /* hugetlb is never swapped, so a page that is not there is zero. */
            if (hugetlb ? there : (there && !very_large) || !pf_pages_discard(at, step))
                write_zeroes(at, at + step);
        }
    }
}

void *pf_large_alloc_zeroed(struct pf_tcache *cache, size_t size)
{
    struct pf_span *span = cache && size < PF_CHUNK ? pf_large_cache_pop(&cache->large, size, 1) : NULL;
    if (span) {
        write_zeroes(pf_large_block(span), pf_large_block(span) + size);
        return pf_large_block(span);
    }
    span = alloc_span(cache, size, 1, false);
    if (!span)
        return NULL;
    int saved = errno;
    char *block = pf_large_block(span), *end = block + size;
    for (char *at = block; at < end;) {
        char *run = at;
        bool dirty = is_dirty(at);
        do
            at = unit_end(at, end);
        while (at < end && is_dirty(at) == dirty);
        if (dirty)
            clear(run, at);
    }
    if (size >= ALWAYS_DISCARD_FROM && !span->is_fresh)
        pf_promotion_expect(block, size);
    errno = saved;
    return block;
}

/* Both blocks start at the same offset in a chunk. Chunks move one at a time, since mremap cannot span two
 * mappings. Altered chunks are copied, or their protection and advice would move with them. */
static void move_contents(char *to, char *from, size_t size)
{
    int saved = errno;
    for (char *at = from, *next; at < from + size; at = next) {
        next = pf_chunk_part_end(at, from + size);
        size_t part = (size_t)(next - at);
        if (part < PF_CHUNK || pf_pagemap_is_altered(at, next) || !pf_pages_move(at, to + (at - from), part))
            copy(to + (at - from), at, part);
    }
    errno = saved;
}

static void *relocate(struct pf_span *span, size_t size)
{
    if (pf_pagemap_is_altered(span->start, pf_span_end(span)))
        return NULL;
    int saved = errno;
    struct pf_span *moved = pf_os_commit_is_strict() ? NULL : pf_arena_relocate(span, size);
    if (moved)
        pf_promotion_expect(moved->start, moved->size);
    errno = saved;
    return moved ? pf_large_block(moved) : NULL;
}

void *pf_large_resize(struct pf_tcache *cache, struct pf_span *span, size_t size)
{
    if (size >= TOO_LARGE)
        return NULL;
    char *block = pf_large_block(span);
    size_t old_size = span->size - span->offset, span_size = pf_align_up(span->offset + size, PF_UNIT);
    /* The room to grow into may be in the large cache. */
    if (cache && span_size > span->size)
        pf_large_cache_flush(&cache->large);
    if (span_size == span->size || pf_page_heap_resize(span, span_size) || size <= old_size)
        return block;

    bool by_pages = old_size >= MOVE_PAGES_FROM && !pf_pages_heap_is_kept();
    struct pf_span_request alike = {.size = span_size,
                                    .alignment = PF_CHUNK,
                                    .phase = (uintptr_t)span->start % PF_CHUNK,
                                    .has_grown = true};
    struct pf_span *moved = by_pages ? pf_refill_span(cache, &alike) : alloc_span(cache, size, 1, true);
    if (!moved)
        return by_pages ? relocate(span, span_size) : NULL;
    if (by_pages) {
        moved->offset = span->offset;
        move_contents(pf_large_block(moved), block, old_size);
    } else {
        copy(pf_large_block(moved), block, old_size);
    }
    pf_page_heap_free(span);
    return pf_large_block(moved);
}
