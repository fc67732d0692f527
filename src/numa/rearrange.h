/* One pass over the cells: asks the policy about each, and has the mover carry out what it says. */
#pragma once

#include "numa/mover.h"
#include "numa/scan.h"
#include "numa/traffic.h"
#include "numa/vma_policies.h"

struct pf_rearranged {
    size_t visits, pages, bytes;
    unsigned most_moves; /* of any cell that has just moved */
    uint64_t moving_ns;
    bool undecided; /* about some cell */
};

/* Its room to work in. All zeroes to begin with. */
struct pf_rearranger {
    struct pf_scan scan;
    struct pf_costs costs;
    size_t count;
    struct pf_move moves[512];
};

/* The areas' owners must be inferred. */
struct pf_rearranged pf_rearrange(struct pf_rearranger *rearranger, struct pf_numa_state *state,
                                  const struct pf_migration_tuning *tuning, enum pf_balancing balancing);
