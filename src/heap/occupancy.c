#include "heap/occupancy.h"

#include "os/process.h"

static void set(atomic_size_t *figure, size_t value)
{
    atomic_store_explicit(figure, value, memory_order_relaxed);
}

/* `change` wraps round to subtract. */
static void add(atomic_size_t *figure, size_t change)
{
    set(figure, pf_figure(figure) + change);
}

static unsigned word_of(const char *address)
{
    return (uintptr_t)address % PF_FRAME / PF_UNIT / 64;
}

size_t pf_occupancy_dirty(const char *start, const char *end)
{
    const struct pf_frame *frame = pf_map_frame(start);
    size_t units = 0;
    for (unsigned word = word_of(start); word <= word_of(end - 1); word++)
        units += (size_t)__builtin_popcountl(atomic_load_explicit(&frame->dirty[word], memory_order_relaxed) &
                                             pf_map_mask(start, end, word));
    return units * PF_UNIT;
}

static void set_dirty(char *start, char *end, bool dirty)
{
    struct pf_frame *frame = pf_map_frame(start);
    for (unsigned word = word_of(start); word <= word_of(end - 1); word++) {
        uint64_t bits = atomic_load_explicit(&frame->dirty[word], memory_order_relaxed);
        uint64_t mask = pf_map_mask(start, end, word);
        atomic_store_explicit(&frame->dirty[word], dirty ? bits | mask : bits & ~mask, memory_order_relaxed);
    }
}

/* Both changes wrap round to subtract. */
static void change_frame(struct pf_occupancy *occupancy, struct pf_frame *frame, size_t used, size_t dirty)
{
    add(frame->used ? &occupancy->holes : &occupancy->idle, -(size_t)frame->dirty_free);
    occupancy->busy -= frame->used ? PF_FRAME : 0;
    frame->used += (uint32_t)used;
    frame->dirty_free += (uint32_t)dirty;
    add(frame->used ? &occupancy->holes : &occupancy->idle, frame->dirty_free);
    occupancy->busy += frame->used ? PF_FRAME : 0;
    add(&occupancy->used, used);
}

/* Returns how much was not dirty, and adds to `purged` the part of that in frames with purged holes. */
static size_t occupy(struct pf_occupancy *occupancy, char *start, char *end, size_t *purged)
{
    size_t fresh = 0;
    for (char *at = start, *next; at < end; at = next) {
        struct pf_frame *frame = pf_map_frame(at);
        next = pf_frame_part_end(at, end);
        size_t size = (size_t)(next - at);
        size_t dirty = frame->dirty_free == PF_FRAME - frame->used ? size
                       : frame->dirty_free                         ? pf_occupancy_dirty(at, next)
                                                                   : 0;
        fresh += size - dirty;
        *purged += frame->was_purged && frame->used ? size - dirty : 0;
        change_frame(occupancy, frame, size, -dirty);
    }
    return fresh;
}

/* Holes that come and go are what any allocator has. To purge them again and again would cost their huge
 * pages. */
size_t pf_occupancy_take(struct pf_occupancy *occupancy, char *start, char *end)
{
    size_t purged = 0, fresh = occupy(occupancy, start, end, &purged);
    add(&occupancy->fresh, fresh);
    set(&occupancy->tolerated,
        pf_min(pf_figure(&occupancy->tolerated) + purged, pf_figure(&occupancy->used) / 4));
    return fresh;
}

void pf_occupancy_give(struct pf_occupancy *occupancy, char *start, char *end)
{
    uint64_t now = pf_os_now_ms();
    for (char *at = start, *next; at < end; at = next) {
        struct pf_frame *frame = pf_map_frame(at);
        next = pf_frame_part_end(at, end);
        set_dirty(at, next, true);
        change_frame(occupancy, frame, -(size_t)(next - at), (size_t)(next - at));
        frame->idle_since_ms = now;
    }
}

void pf_occupancy_set_aside(struct pf_occupancy *occupancy, char *start, char *end)
{
    occupy(occupancy, start, end, &(size_t){0});
}

void pf_occupancy_put_back(struct pf_occupancy *occupancy, char *start, char *end, bool is_clean)
{
    for (char *at = start, *next; at < end; at = next) {
        struct pf_frame *frame = pf_map_frame(at);
        next = pf_frame_part_end(at, end);
        if (is_clean)
            set_dirty(at, next, false);
        frame->was_purged |= is_clean;
        change_frame(occupancy, frame, -(size_t)(next - at), pf_occupancy_dirty(at, next));
    }
}

size_t pf_occupancy_drop(struct pf_occupancy *occupancy, char *start, char *end)
{
    size_t dirty = 0;
    for (char *at = start; at < end; at += PF_FRAME)
        dirty += pf_map_frame(at)->dirty_free;
    add(&occupancy->idle, -dirty);
    return dirty;
}

uint8_t pf_occupancy_succeed(struct pf_occupancy *occupancy, size_t size)
{
    for (unsigned generation = PF_RECYCLED + 1; generation--;) {
        size_t freed = pf_figure(&occupancy->freed[generation]);
        if (freed >= size / 2) {
            set(&occupancy->freed[generation], freed - pf_min(freed, size));
            return (uint8_t)pf_min(generation + 1, PF_RECYCLED);
        }
    }
    return 0;
}

void pf_occupancy_bequeath(struct pf_occupancy *occupancy, uint8_t generation, size_t size)
{
    add(&occupancy->freed[generation], size);
}

bool pf_occupancy_has_moved(struct pf_occupancy *occupancy)
{
    const size_t step = PF_MIB;
    size_t dirty = pf_figure(&occupancy->idle) + pf_figure(&occupancy->holes),
           fresh = pf_figure(&occupancy->fresh);
    size_t recycled = pf_min(pf_figure(&occupancy->freed[PF_RECYCLED]), dirty), excess = dirty - recycled;
    /* Recycled memory that has gone back has to prove itself once more. */
    add(&occupancy->freed[PF_RECYCLED - 1], pf_figure(&occupancy->freed[PF_RECYCLED]) - recycled);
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
