/* A span is a run of 4 KiB units: free, one large block, or a slab of equal small blocks. Its descriptor
 * lies outside the heap, so blocks have no headers and large ones are never touched. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

enum { PF_UNIT_SHIFT = 12, PF_CHUNK_SHIFT = 21 };
#define PF_UNIT ((size_t)1 << PF_UNIT_SHIFT)

/* A chunk is an aligned 2 MiB: on most machines, one huge page. The heap maps and unmaps whole chunks. */
#define PF_CHUNK ((size_t)1 << PF_CHUNK_SHIFT)

enum pf_span_state { PF_SPAN_FREE, PF_SPAN_LARGE, PF_SPAN_SLAB };

/* A partial slab has free blocks. It is on its owner's list, and only the owner changes it. A full slab is on
 * no list, and any cache may adopt it: it moves the status to ADOPTING, sets the owner, and then to PARTIAL.
 */
enum pf_slab_status { PF_SLAB_PARTIAL, PF_SLAB_FULL, PF_SLAB_ADOPTING };

/* A free small block. As in glibc's tcache, `key` detects double frees: it is the block's slab until the
 * block is handed out again. It is only a hint, since a program may store anything there. */
struct pf_block {
    struct pf_block *next;
    const struct pf_span *volatile key; /* or gcc joins the two stores, through slower vector registers */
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
    _Alignas(64) struct pf_tcache *_Atomic owner; /* of a slab; otherwise NULL */
    uint8_t size_class;
    _Atomic uint8_t bin; /* the same for a slab whose blocks are all of that class; otherwise 0 */

    /* Written under the arena's lock. */
    uint8_t state;
    bool has_grown;     /* a large block that realloc has enlarged */
    bool is_fresh;      /* some of it was not resident when it was taken */
    uint8_t generation; /* see occupancy.h */
    struct pf_arena *arena;
    char *start;
    size_t size;

    size_t offset;  /* of the first block */
    bool is_cached; /* a free large block, in a thread's large cache */

    /* Written by the arena while the span is free, and by the owner while it is a slab. */
    _Alignas(64) struct pf_span *next;
    struct pf_span *previous;
    struct pf_block *free;
    struct pf_gaps *gaps; /* of a sparse slab, in place of `free` */
    uint32_t used;        /* blocks that are not on `free`, of those carved; in a sparse slab, bits */
    uint32_t carved;      /* blocks that have ever been handed out */
    uint32_t capacity;
    _Atomic uint8_t status;
};

static inline char *pf_span_end(const struct pf_span *span)
{
    return span->start + span->size;
}

/* The address of the one block of a large span. */
static inline char *pf_large_block(const struct pf_span *span)
{
    return span->start + span->offset;
}

/* Lists of spans are circular and doubly linked, and known by a pointer to their first. */
static inline void pf_span_list_append(struct pf_span **list, struct pf_span *span)
{
    struct pf_span *first = *list;
    if (!first) {
        *list = span->next = span->previous = span;
        return;
    }
    span->next = first;
    span->previous = first->previous;
    first->previous->next = span;
    first->previous = span;
}

static inline void pf_span_list_remove(struct pf_span **list, struct pf_span *span)
{
    span->previous->next = span->next;
    span->next->previous = span->previous;
    if (*list == span)
        *list = span->next == span ? NULL : span->next;
}
