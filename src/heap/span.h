/* A span is a run of 4 KiB units: free, one large block, or a slab of equal small blocks. Its descriptor
 * lies outside the heap, so blocks have no headers and large ones are never touched. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

enum { PF_UNIT_SHIFT = 12, PF_FRAME_SHIFT = 21 };
#define PF_UNIT ((size_t)1 << PF_UNIT_SHIFT)

/* A frame is an aligned 2 MiB. The heap maps, ages and releases memory by whole frames. */
#define PF_FRAME ((size_t)1 << PF_FRAME_SHIFT)

enum pf_span_state { PF_SPAN_FREE, PF_SPAN_LARGE, PF_SPAN_SLAB };

/* An open slab is on its owner's ring, and only the owner changes it. A full one is on no ring, and belongs
 * to whoever claims it. The claimant sets the owner before it opens the slab again. */
enum pf_slab_standing { PF_SLAB_OPEN, PF_SLAB_FULL, PF_SLAB_CLAIMED };

/* A free small block. `mark` is its slab from when it is freed until it is handed out again. That is only a
 * hint of a double free, since a program may store anything there. */
struct pf_block {
    struct pf_block *next;
    const struct pf_span *volatile mark; /* or gcc joins the two stores, through slower vector registers */
};

/* Whether a block is among the first `count` of a list. */
static inline bool pf_blocks_include(const struct pf_block *list, size_t count, const struct pf_block *block)
{
    for (; list && count; list = list->next, count--)
        if (list == block)
            return true;
    return false;
}

struct pf_span {
    /* Read by every free, and seldom written. */
    _Alignas(64) struct pf_cache *_Atomic owner; /* of a slab; otherwise NULL */
    uint8_t size_class;

    /* Written under the arena's lock. */
    uint8_t state;
    bool has_grown;     /* a large block that realloc has enlarged */
    bool is_fresh;      /* some of it was not resident when it was taken */
    uint8_t generation; /* see occupancy.h */
    struct pf_arena *arena;
    char *start;
    size_t size;

    size_t offset; /* of the first block */
    bool shelved;  /* a large block that is free, but has not gone back to its arena */

    /* Its arena's while the span is free, and then its owner's. */
    _Alignas(64) struct pf_span *next;
    struct pf_span *previous;
    struct pf_block *free;
    struct pf_gaps *gaps; /* of a sparse slab, in place of that */
    uint32_t used;        /* blocks that are not on `free`, of those carved; in a sparse slab, bits */
    uint32_t carved;      /* blocks that have ever been handed out */
    uint32_t capacity;
    _Atomic uint8_t standing;
};

static inline char *pf_span_end(const struct pf_span *span)
{
    return span->start + span->size;
}

/* Lists of spans are rings, known by a pointer to their first. */
static inline void pf_ring_append(struct pf_span **ring, struct pf_span *span)
{
    struct pf_span *first = *ring;
    if (!first) {
        *ring = span->next = span->previous = span;
        return;
    }
    span->next = first;
    span->previous = first->previous;
    first->previous->next = span;
    first->previous = span;
}

static inline void pf_ring_remove(struct pf_span **ring, struct pf_span *span)
{
    span->previous->next = span->next;
    span->next->previous = span->previous;
    if (*ring == span)
        *ring = span->next == span ? NULL : span->next;
}
