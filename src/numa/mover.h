/* Moves cells to other nodes with batched move_pages calls, and verifies each result with the kernel. */
#pragma once

#include "numa/area.h"
#include "numa/nodes.h"

struct pf_move {
    struct pf_extent extent;
    int from, to; /* if `to` is full, it is changed to the nearest node with free memory */
    void *context;

    /* The outcome. A large page counts as one. */
    size_t pages, bytes;
    enum pf_held_by held_by; /* PF_HELD_ROOM also if it moved to a fallback node */
    bool arrived;            /* all of it is on `to` */

    /* Private to the mover; zero them. */
    bool done, by_base_pages;
    int wanted;
    uint64_t full;
    size_t step, first, count;
};

/* Carries out the moves, and stores their outcomes. Returns false if there is no memory for the page lists.
 */
bool pf_mover_run(const struct pf_nodes *nodes, struct pf_move *moves, size_t count);

/* Queries the node of a few pages of a cell. Returns a mask of node indices, and stores whether all of those
 * pages are resident. */
uint64_t pf_mover_probe(const struct pf_nodes *nodes, struct pf_extent extent, bool *all_there);
