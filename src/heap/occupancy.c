#include "heap/occupancy.h"

#include "os/process.h"

static void set(atomic_size_t *stat, size_t value)
{
    atomic_store_explicit(stat, value, memory_order_relaxed);
}

/* `change` wraps round to subtract. */
static void add(atomic_size_t *stat, size_t change)
{
    set(stat, pf_stat(stat) + change);
}

static unsigned word_of(const char *address)
{
    return (uintptr_t)address % PF_CHUNK / PF_UNIT / 64;
}

size_t pf_occupancy_dirty(const char *start, const char *end)
{
    const struct pf_chunk *chunk = pf_pagemap_chunk(start);
    size_t units = 0;
    for (unsigned word = word_of(start); word <= word_of(end - 1); word++)
        units += (size_t)__builtin_popcountl(atomic_load_explicit(&chunk->dirty[word], memory_order_relaxed) &
                                             pf_pagemap_mask(start, end, word));
    return units * PF_UNIT;
}

static void set_dirty(char *start, char *end, bool dirty)
{
    struct pf_chunk *chunk = pf_pagemap_chunk(start);
    for (unsigned word = word_of(start); word <= word_of(end - 1); word++) {
        uint64_t bits = atomic_load_explicit(&chunk->dirty[word], memory_order_relaxed);
        uint64_t mask = pf_pagemap_mask(start, end, word);
        atomic_store_explicit(&chunk->dirty[word], dirty ? bits | mask : bits & ~mask, memory_order_relaxed);
    }
}

/* Both changes wrap round to subtract. */
static void change_chunk(struct pf_occupancy *occupancy, struct pf_chunk *chunk, size_t used, size_t dirty)
{
    add(chunk->used ? &occupancy->holes : &occupancy->idle, -(size_t)chunk->dirty_free);
    occupancy->busy -= chunk->used ? PF_CHUNK : 0;
    chunk->used += (uint32_t)used;
    chunk->dirty_free += (uint32_t)dirty;
    add(chunk->used ? &occupancy->holes : &occupancy->idle, chunk->dirty_free);
    occupancy->busy += chunk->used ? PF_CHUNK : 0;
    add(&occupancy->used, used);
}

/* Returns how much was not dirty, and adds to `purged` the part of that in chunks with purged holes. */
static size_t occupy(struct pf_occupancy *occupancy, char *start, char *end, size_t *purged)
{
    size_t fresh = 0;
    for (char *at = start, *next; at < end; at = next) {
        struct pf_chunk *chunk = pf_pagemap_chunk(at);
        next = pf_chunk_part_end(at, end);
        size_t size = (size_t)(next - at);
        size_t dirty = chunk->dirty_free == PF_CHUNK - chunk->used ? size
                       : chunk->dirty_free                         ? pf_occupancy_dirty(at, next)
                                                                   : 0;
        fresh += size - dirty;
        *purged += chunk->was_purged && chunk->used ? size - dirty : 0;
        change_chunk(occupancy, chunk, size, -dirty);
    }
    return fresh;
}

/* Any allocator has holes that come and go. Purging them again and again would split their huge pages, so
 * refaults raise the amount of holes that is kept. */
size_t pf_occupancy_alloc(struct pf_occupancy *occupancy, char *start, char *end)
{
    size_t purged = 0, fresh = occupy(occupancy, start, end, &purged);
    add(&occupancy->fresh, fresh);
    set(&occupancy->refaulted,
        pf_min(pf_stat(&occupancy->refaulted) + purged, pf_stat(&occupancy->used) / 4));
    return fresh;
}

void pf_occupancy_free(struct pf_occupancy *occupancy, char *start, char *end)
{
    uint64_t now = pf_os_now_ms();
    for (char *at = start, *next; at < end; at = next) {
        struct pf_chunk *chunk = pf_pagemap_chunk(at);
        next = pf_chunk_part_end(at, end);
        set_dirty(at, next, true);
        change_chunk(occupancy, chunk, -(size_t)(next - at), (size_t)(next - at));
        chunk->idle_since_ms = now;
    }
}

void pf_occupancy_begin_purge(struct pf_occupancy *occupancy, char *start, char *end)
{
    occupy(occupancy, start, end, &(size_t){0});
}

void pf_occupancy_end_purge(struct pf_occupancy *occupancy, char *start, char *end, bool is_clean)
{
    for (char *at = start, *next; at < end; at = next) {
        struct pf_chunk *chunk = pf_pagemap_chunk(at);
        next = pf_chunk_part_end(at, end);
        if (is_clean)
            set_dirty(at, next, false);
        chunk->was_purged |= is_clean;
        change_chunk(occupancy, chunk, -(size_t)(next - at), pf_occupancy_dirty(at, next));
    }
}

size_t pf_occupancy_drop(struct pf_occupancy *occupancy, char *start, char *end)
{
    size_t dirty = 0;
    for (char *at = start; at < end; at += PF_CHUNK)
        dirty += pf_pagemap_chunk(at)->dirty_free;
    add(&occupancy->idle, -dirty);
    return dirty;
}

uint8_t pf_occupancy_next_generation(struct pf_occupancy *occupancy, size_t size)
{
    for (unsigned generation = PF_RECYCLED + 1; generation--;) {
        size_t freed = pf_stat(&occupancy->freed[generation]);
        if (freed >= size / 2) {
            set(&occupancy->freed[generation], freed - pf_min(freed, size));
            return (uint8_t)pf_min(generation + 1, PF_RECYCLED);
        }
    }
    return 0;
}

void pf_occupancy_count_freed(struct pf_occupancy *occupancy, uint8_t generation, size_t size)
{
    add(&occupancy->freed[generation], size);
}

bool pf_occupancy_needs_check(struct pf_occupancy *occupancy)
{
    const size_t step = PF_MIB;
    size_t dirty = pf_stat(&occupancy->idle) + pf_stat(&occupancy->holes), fresh = pf_stat(&occupancy->fresh);
    size_t recycled = pf_min(pf_stat(&occupancy->freed[PF_RECYCLED]), dirty), excess = dirty - recycled;
    /* Temporaries that have been released drop back a generation. */
    add(&occupancy->freed[PF_RECYCLED - 1], pf_stat(&occupancy->freed[PF_RECYCLED]) - recycled);
    set(&occupancy->freed[PF_RECYCLED], recycled);
    occupancy->excess_mark = pf_min(occupancy->excess_mark, excess);
    if (fresh < occupancy->fresh_mark + step && dirty < occupancy->dirty_mark + step &&
        excess < occupancy->excess_mark + step)
        return false;
    occupancy->fresh_mark = fresh;
    occupancy->dirty_mark = pf_max(occupancy->dirty_mark, dirty);
    occupancy->excess_mark = excess;
    return true;
}
