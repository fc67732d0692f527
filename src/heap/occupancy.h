/* How an arena's frames are used, and how much of their free memory may be resident. The caller holds its
 * lock. */
#pragma once

#include "heap/map.h"

/* Others read the figures with no lock. "Dirty" is free memory that has been in use since it last went back.
 */
struct pf_occupancy {
    atomic_size_t used;
    atomic_size_t idle, holes; /* dirty: in frames that are wholly free, and in others */
    atomic_size_t fresh;       /* all that was ever taken and was not dirty */
    atomic_size_t tolerated;   /* holes that were purged only to be used again */
    /* Freed bytes that nothing has been taken for yet: of new blocks, of those that replaced such, and of the
     * rest. */
    atomic_size_t freed[3];
    size_t busy; /* the frames that are used in part or whole */
    size_t fresh_mark, dirty_mark, excess_mark;
};

enum { PF_RECYCLED = 2 };

static inline size_t pf_figure(const atomic_size_t *figure)
{
    return atomic_load_explicit(figure, memory_order_relaxed);
}

/* A range goes to the program. Returns how much of it was not dirty. */
size_t pf_occupancy_take(struct pf_occupancy *occupancy, char *start, char *end);
void pf_occupancy_give(struct pf_occupancy *occupancy, char *start, char *end);
/* Around the discarding of a free range's pages. */
void pf_occupancy_set_aside(struct pf_occupancy *occupancy, char *start, char *end);
void pf_occupancy_put_back(struct pf_occupancy *occupancy, char *start, char *end, bool is_clean);
/* Free frames leave the arena. Returns how much of them was dirty. */
size_t pf_occupancy_drop(struct pf_occupancy *occupancy, char *start, char *end);

/* The dirty bytes of a part of one frame. */
size_t pf_occupancy_dirty(const char *start, const char *end);

/* A new block's generation: 0 for a first, up to PF_RECYCLED. It is given back with the block. */
uint8_t pf_occupancy_succeed(struct pf_occupancy *occupancy, size_t size);
void pf_occupancy_bequeath(struct pf_occupancy *occupancy, uint8_t generation, size_t size);

/* Whether enough has changed since this last returned true that the heap's policy should look. */
bool pf_occupancy_has_moved(struct pf_occupancy *occupancy);
