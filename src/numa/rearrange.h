/* One pass over the cells: applies the policy to each, and carries out the resulting moves. */
#pragma once

#include "numa/mover.h"
#include "numa/scan.h"
#include "numa/traffic.h"
#include "numa/vma_policies.h"

struct pf_rearranged {
    size_t visits, pages, bytes;
    unsigned most_moves; /* the highest move count among the cells that just moved */
    uint64_t moving_ns;
    bool undecided; /* about some cell */
};

/* Working state, kept between passes. Zero it before first use. */
struct pf_rearranger {
    struct pf_scan scan;
    struct pf_costs costs;
    size_t count;
    struct pf_move moves[512];
};

/* Runs one pass. pf_infer must have run on the areas. */
struct pf_rearranged pf_rearrange(struct pf_rearranger *rearranger, struct pf_numa_state *state,
                                  const struct pf_migration_tuning *tuning, enum pf_balancing balancing);
