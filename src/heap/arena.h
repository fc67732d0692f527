/* An arena hands out spans, under its own lock, from frames that no other arena uses. It grows in a window
 * of addresses of its own, so its spans can cross frames. */
#pragma once

#include "base/lock.h"
#include "heap/extents.h"
#include "heap/occupancy.h"
#include "heap/palette.h"
#include "pages/registry.h"

struct pf_arena {
    _Alignas(64) struct pf_lock lock;
    unsigned window; /* 0 if it never grows */
    atomic_uint users;
    struct pf_palette palette;
    size_t mapped;
    struct pf_occupancy occupancy;
    char *kept_start, *kept_end; /* never released */
    struct {
        size_t dirty, thin;
    } in_vain; /* how things stood when a search for holes last found none */
    struct pf_extents extents;
};

/* Set when this thread has changed an arena by enough that pf_release_review is due, or has freed into one
 * from `pf_arenas_review_ms` on. */
extern __attribute__((visibility("hidden"))) PF_THREAD_LOCAL bool pf_arenas_have_moved;
extern __attribute__((visibility("hidden"))) atomic_uint_least64_t pf_arenas_review_ms;

/* `size` bytes at an address that is `phase` past a multiple of `alignment`. All are whole units. */
struct pf_shape {
    size_t size, alignment, phase;
    bool slab;
    bool has_grown; /* so it may well grow again */
};

enum pf_growth {
    PF_GROW_NEVER,
    PF_GROW_EXACT, /* only on the pages asked for */
    PF_GROW_ANY,
};

/* The pages that arenas grow on. */
void pf_arena_set_page_choice(const struct pf_page_choice *choice);

/* A span whose `offset` is its colour; or NULL. */
struct pf_span *pf_arena_take(struct pf_arena *arena, const struct pf_shape *shape, enum pf_growth growth);

void pf_arena_give(struct pf_span *span);

/* Moves the end of a large block, in place. Returns false if it cannot grow. */
bool pf_arena_resize(struct pf_span *span, size_t size);

/* Hands the arena fresh frames that it will never release. */
void pf_arena_stock(struct pf_arena *arena, const struct pf_range *range);

/* Grows a large block by moving its pages elsewhere, with no address space for both sizes at once. Returns
 * its new span, or NULL. */
struct pf_span *pf_arena_relocate(struct pf_span *span, size_t size);

/* Free frames leave the arena, whose lock the caller holds. Returns how much of them was dirty. */
size_t pf_arena_disown(struct pf_arena *arena, char *start, char *end);

/* For all the heap's locks. They count, so that a fork from a signal handler can tell it must not wait. */
void pf_heap_lock(struct pf_lock *lock);
void pf_heap_unlock(struct pf_lock *lock);
bool pf_heap_lock_held(void);
