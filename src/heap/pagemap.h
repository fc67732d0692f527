/* The page map: a two-level radix tree from an address to its span and chunk, read with no lock.
 *
 * Every unit of a slab points at its span. Of any other span only the first and last do, and the rest are
 * NULL, as is every unit outside the heap. */
#pragma once

#include "heap/span.h"

enum {
    PF_LEAF_SHIFT = 31,
    PF_LEAVES = 1 << (48 - PF_LEAF_SHIFT),
    PF_LEAF_UNITS = 1 << (PF_LEAF_SHIFT - PF_UNIT_SHIFT),
    PF_LEAF_CHUNKS = 1 << (PF_LEAF_SHIFT - PF_CHUNK_SHIFT),
    PF_CHUNK_WORDS = (1 << (PF_CHUNK_SHIFT - PF_UNIT_SHIFT)) / 64,
};

/* The large blocks that have held all of a chunk, since it was mapped. See first_touch.h. */
struct pf_chunk_uses {
    uint32_t count;
    uint32_t sizes; /* a bit for the hash of each */
    unsigned node;  /* of the thread that allocated the last */
};

/* Written under its arena's lock, except for `altered` and `uses`. */
struct pf_chunk {
    struct pf_arena *_Atomic arena; /* NULL outside the heap */
    uint32_t used;                  /* bytes in spans that are not free */
    uint32_t dirty_free;            /* bytes that are free and dirty */
    bool was_purged;
    struct pf_chunk_uses uses;
    uint64_t idle_since_ms; /* when the last of it was freed */
    /* A bit for each unit. */
    atomic_uint_least64_t dirty[PF_CHUNK_WORDS];   /* has been freed, and so may not be zero */
    atomic_uint_least64_t altered[PF_CHUNK_WORDS]; /* the program changed its protection or advice */
};

struct pf_leaf {
    struct pf_span *_Atomic spans[PF_LEAF_UNITS];
    struct pf_chunk chunks[PF_LEAF_CHUNKS];
};

extern __attribute__((visibility("hidden"))) struct pf_leaf *_Atomic pf_pagemap_leaves[PF_LEAVES];

static inline struct pf_leaf *pf_pagemap_leaf(const void *address)
{
    uintptr_t index = (uintptr_t)address >> PF_LEAF_SHIFT;
    return PF_LIKELY(index < PF_LEAVES)
               ? atomic_load_explicit(&pf_pagemap_leaves[index], memory_order_relaxed)
               : NULL;
}

static inline struct pf_span *pf_leaf_span(struct pf_leaf *leaf, const void *address)
{
    return atomic_load_explicit(&leaf->spans[((uintptr_t)address >> PF_UNIT_SHIFT) % PF_LEAF_UNITS],
                                memory_order_relaxed);
}

static inline struct pf_span *pf_pagemap_span(const void *address)
{
    struct pf_leaf *leaf = pf_pagemap_leaf(address);
    return PF_LIKELY(leaf) ? pf_leaf_span(leaf, address) : NULL;
}

/* For an address that pf_pagemap_cover has been called for. */
static inline struct pf_leaf *pf_pagemap_covering_leaf(const void *address)
{
    return atomic_load_explicit(&pf_pagemap_leaves[(uintptr_t)address >> PF_LEAF_SHIFT],
                                memory_order_relaxed);
}

static inline struct pf_chunk *pf_pagemap_chunk(const void *address)
{
    return &pf_pagemap_covering_leaf(address)
                ->chunks[((uintptr_t)address >> PF_CHUNK_SHIFT) % PF_LEAF_CHUNKS];
}

/* As pf_pagemap_span, but NULL for an address that no block can have. One test covers its high and low bits.
 */
static inline struct pf_span *pf_pagemap_span_if_aligned(const void *address)
{
    if (PF_UNLIKELY((uintptr_t)address & ~(((uintptr_t)PF_LEAVES << PF_LEAF_SHIFT) - 16)))
        return NULL;
    struct pf_leaf *leaf = pf_pagemap_covering_leaf(address);
    return PF_LIKELY(leaf) ? pf_leaf_span(leaf, address) : NULL;
}

/* The slab of a block that is known to have one. */
static inline struct pf_span *pf_pagemap_slab(const void *block)
{
    return pf_leaf_span(pf_pagemap_covering_leaf(block), block);
}

/* The arena of any address, or NULL. */
static inline struct pf_arena *pf_pagemap_arena(const void *address)
{
    return pf_pagemap_leaf(address)
               ? atomic_load_explicit(&pf_pagemap_chunk(address)->arena, memory_order_relaxed)
               : NULL;
}

/* Whether the program has changed the protection or advice of any chunk that the range touches. */
bool pf_pagemap_is_altered(const char *start, const char *end);

/* Records that the program has changed the protection or advice of a range, as far as it is in the heap. */
void pf_pagemap_mark_altered(const char *start, const char *end);

/* Makes room for the metadata of a range. Returns false if there is no memory for it. */
bool pf_pagemap_cover(const char *start, size_t size);

/* Points one unit, the first and last units of `span`, or all of them, at `value`. */
void pf_pagemap_set_unit(const char *address, struct pf_span *value);
void pf_pagemap_set_ends(const struct pf_span *span, struct pf_span *value);
void pf_pagemap_set_all(const struct pf_span *span, struct pf_span *value);

/* For a range within one chunk: the bits of its units in word `word` of the chunk's bitmaps. */
uint64_t pf_pagemap_mask(const char *start, const char *end, unsigned word);

/* Where the chunk that holds `at` ends, or `end` if that is sooner. */
static inline char *pf_chunk_part_end(const char *at, const char *end)
{
    return (char *)pf_min(pf_align_down((uintptr_t)at, PF_CHUNK) + PF_CHUNK, (uintptr_t)end);
}
