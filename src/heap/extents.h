/* The free spans of one arena: which to use, and how they split and join. This is pure bookkeeping, on
 * addresses that it never touches. The caller holds the arena's lock. */
#pragma once

#include "heap/metadata.h"
#include "heap/pagemap.h"

enum { PF_EXTENT_BINS = 128 }; /* the last takes all spans from 1 GiB up */

struct pf_extents {
    struct pf_span *bins[PF_EXTENT_BINS]; /* by size */
    uint64_t filled[PF_EXTENT_BINS / 64]; /* a bit for each bin that has a span */
    struct pf_span *spare;                /* unused descriptors */
    size_t spare_count;
    struct pf_metadata metadata;
};

/* Reserves the descriptors that three adds and one take can need. Returns false if there is no memory. */
bool pf_extents_reserve(struct pf_extents *extents);

/* A reserved descriptor, for a range that no span covers. */
struct pf_span *pf_extents_new_span(struct pf_extents *extents, struct pf_arena *arena, char *start,
                                    size_t size);

/* Drops a span that is not free, and its entries in the map. */
void pf_extents_delete_span(struct pf_extents *extents, struct pf_span *span);

/* Makes a span free, and joins it with its free neighbours. */
void pf_extents_add(struct pf_extents *extents, struct pf_span *span);

/* A free span of at least `size` bytes, or NULL. It is the closest fit, and among equals the one in the
 * fullest chunk, so that emptier chunks drain. */
struct pf_span *pf_extents_find(const struct pf_extents *extents, size_t size);

/* The same, for a block that is likely to grow: a span with room to spare, if there is one. The block should
 * start `gap` bytes into it, which leaves room for a growing block before it. */
struct pf_span *pf_extents_find_roomy(const struct pf_extents *extents, size_t size, size_t *gap);

/* Takes a part of a free span, as a large block. The rest stays free. */
struct pf_span *pf_extents_take(struct pf_extents *extents, struct pf_span *span, char *start, size_t size);

/* The free span of `arena` that has `address` in its first or last unit, or NULL. */
struct pf_span *pf_extents_free_at(const struct pf_arena *arena, const char *address);

/* The free span that `address` is known to lie in. */
struct pf_span *pf_extents_free_around(const struct pf_arena *arena, const char *address);

/* For a debug build: a free span must be in the right bin and in the page map, and have no free neighbour. */
void pf_extents_check(const struct pf_extents *extents, const struct pf_span *span, unsigned bin);

/* Calls `visit` on the free spans of at least `size` bytes, largest first, until it returns true. It may
 * change the extents only then. `bins_left` starts at PF_EXTENT_BINS, and lets the next search go on from
 * about there. */
bool pf_extents_search(struct pf_extents *extents, size_t size, unsigned *bins_left,
                       bool (*visit)(struct pf_span *, void *), void *context);
