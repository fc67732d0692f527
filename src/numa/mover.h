/* Moves cells to other nodes in batches, and believes only what the kernel shows afterwards. */
#pragma once

#include "numa/area.h"
#include "numa/nodes.h"

struct pf_move {
    struct pf_extent extent;
    int from, to; /* if `to` is full, it becomes the nearest node that is not */
    void *context;

    /* The outcome. A large page counts as one. */
    size_t pages, bytes;
    enum pf_held_by held_by; /* PF_HELD_ROOM even if it went to a nearer node */
    bool arrived;            /* all of it is on `to` */

    /* The mover's own. All zeroes to begin with. */
    bool done, by_base_pages;
    int wanted;
    uint64_t full;
    size_t step, first, count;
};

/* Returns false if there is no memory for the lists. */
bool pf_mover_run(const struct pf_nodes *nodes, struct pf_move *moves, size_t count);

/* Looks at a few pages of a cell. Returns a bit for the index of each node that has one, and stores whether
 * all were there. */
uint64_t pf_mover_probe(const struct pf_nodes *nodes, struct pf_extent extent, bool *all_there);
