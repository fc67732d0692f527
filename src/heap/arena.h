/* An arena hands out spans, under its own lock, from chunks that no other arena uses. It grows in a window
 * of addresses of its own, so its spans can cross chunks. */
#pragma once

#include "heap/colouring.h"
#include "heap/extents.h"
#include "heap/occupancy.h"
#include "heap/thread.h"
#include "pages/registry.h"

struct pf_arena {
    _Alignas(64) struct pf_lock lock;
    unsigned window;              /* 0 if it never grows */
    struct pf_page_choice choice; /* the pages that it grows on */
    atomic_uint users;            /* the threads that are bound to it */
    uint64_t check_from_ms;       /* from then on, any free makes pf_release_check due */
    struct pf_colouring colouring;
    size_t mapped;
    struct pf_occupancy occupancy;
    char *permanent_start, *permanent_end; /* never released */
    struct {
        size_t dirty, thin;
    } failed_search;            /* the arguments of the last search for holes that found none */
    size_t changes_until_check; /* in a debug build */
    struct pf_extents extents;
};

/* `size` bytes at an address that is `phase` past a multiple of `alignment`. All are whole units. */
struct pf_span_request {
    size_t size, alignment, phase;
    bool slab;
    bool has_grown; /* realloc has enlarged the block, so it may well grow again */
};

enum pf_growth {
    PF_GROW_NEVER,
    PF_GROW_EXACT, /* only on the preferred page size, with no fallback */
    PF_GROW_ANY,
};

/* A span whose `offset` is its colour; or NULL. */
struct pf_span *pf_arena_alloc(struct pf_arena *arena, const struct pf_span_request *wanted,
                               enum pf_growth growth);

/* Frees a span, and coalesces it with its free neighbours. */
void pf_arena_free(struct pf_span *span);

/* Moves the end of a large block, in place. Returns false if it cannot grow. */
bool pf_arena_resize(struct pf_span *span, size_t size);

/* Hands the arena fresh chunks that it will never release. */
void pf_arena_add_permanent(struct pf_arena *arena, const struct pf_range *range);

/* Grows a large block by moving its pages elsewhere, with no address space for both sizes at once. Returns
 * its new span, or NULL. */
struct pf_span *pf_arena_relocate(struct pf_span *span, size_t size);

/* Removes free chunks from an arena whose lock the caller holds. Returns how much of them was dirty. */
size_t pf_arena_remove_chunks(struct pf_arena *arena, char *start, char *end);
