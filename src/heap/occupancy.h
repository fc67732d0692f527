/* How an arena's chunks are used, and how much of their free memory may be resident. The caller holds its
 * lock. */
#pragma once

#include "heap/pagemap.h"

/* A span's generation says how often its bytes have been freed and allocated again, up to PF_RECYCLED. Freed
 * bytes of that generation are temporaries, which the program is likely to allocate once more. */
enum { PF_RECYCLED = 2 };

/* In bytes. Others read the atomic ones with no lock. As in jemalloc, "dirty" is free memory that has been in
 * use since it was last purged, and so may be resident. */
struct pf_occupancy {
    atomic_size_t used;
    atomic_size_t idle;                         /* dirty, in chunks that are wholly free */
    atomic_size_t holes;                        /* dirty, in other chunks */
    atomic_size_t fresh;                        /* the total of all allocations that were not dirty */
    atomic_size_t refaulted;                    /* holes that were purged and then allocated again */
    atomic_size_t freed[PF_RECYCLED + 1];       /* freed and not yet allocated again, by generation */
    size_t busy;                                /* the chunks that are used in part or whole */
    size_t fresh_mark, dirty_mark, excess_mark; /* as pf_occupancy_needs_check last saw them */
};

static inline size_t pf_stat(const atomic_size_t *stat)
{
    return atomic_load_explicit(stat, memory_order_relaxed);
}

/* Records that a range is allocated, and returns how much of it was not dirty; or that it is freed. */
size_t pf_occupancy_alloc(struct pf_occupancy *occupancy, char *start, char *end);
void pf_occupancy_free(struct pf_occupancy *occupancy, char *start, char *end);
/* Around the purging of a free range, which counts as used meanwhile. */
void pf_occupancy_begin_purge(struct pf_occupancy *occupancy, char *start, char *end);
void pf_occupancy_end_purge(struct pf_occupancy *occupancy, char *start, char *end, bool is_clean);
/* Free chunks leave the arena. Returns how much of them was dirty. */
size_t pf_occupancy_drop(struct pf_occupancy *occupancy, char *start, char *end);

/* The dirty bytes of a part of one chunk. */
size_t pf_occupancy_dirty(const char *start, const char *end);

/* The generation of a new span, whose size is taken off `freed`; and the reverse, when it is freed. */
uint8_t pf_occupancy_next_generation(struct pf_occupancy *occupancy, size_t size);
void pf_occupancy_count_freed(struct pf_occupancy *occupancy, uint8_t generation, size_t size);

/* Whether fresh or dirty memory has grown by 1 MiB since this last returned true. */
bool pf_occupancy_needs_check(struct pf_occupancy *occupancy);
