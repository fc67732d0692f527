/* Where a page belongs. These are pure functions of counts and distances. Nodes are indices from 0, whatever
 * their numbers are in the kernel. */
#pragma once

#include "base/placement.h"

enum { PF_MAX_NODES = 64, PF_NO_NODE = -1 };

struct pf_distances {
    int count;
    uint64_t allowed;                         /* a bit for each node that may take pages */
    uint8_t from[PF_MAX_NODES][PF_MAX_NODES]; /* [user][memory], as the firmware gives them */
};

/* The extra cost of one remote reference. */
struct pf_costs {
    int count;
    uint64_t allowed;
    float of[PF_MAX_NODES][PF_MAX_NODES]; /* [user][memory] */
};

/* `load` is the references that each node's memory serves. To model contention, a node that serves more than
 * an equal share costs more: up to 1.5 times if it serves them all. */
void pf_costs_build(const struct pf_distances *distances, const float *load, struct pf_costs *out);

/* The cost of placing a page on `node`, given each node's references to it. */
float pf_policy_cost(const struct pf_costs *costs, const float *counts, int node);

/* The competitive criterion. Returns the cheapest node if `home` costs more than `threshold` times as much,
 * and the difference is statistically significant. Otherwise returns `home`. */
int pf_policy_compete(const struct pf_costs *costs, const float *counts, int home, float threshold);

/* A page's moves. All zeroes for one that has not moved. */
struct pf_move_history {
    uint8_t moves;
    uint8_t left;           /* the node that it last came from, plus 1 */
    uint32_t followed_move; /* the number of the last thread migration that it followed */
};

struct pf_decision {
    int node;       /* where the page should be now */
    int wanted;     /* where it would be without ping-pong prevention */
    bool pinned;    /* it would move, but for the bounce limit */
    bool undecided; /* its samples favour a move, but not significantly */
};

/* The competitive criterion with ping-pong prevention. A move back needs twice the threshold. */
struct pf_decision pf_policy_decide(const struct pf_costs *costs, const float *counts, int home,
                                    struct pf_move_history history, const struct pf_migration_tuning *tuning);

/* Records a move away from node `from`. */
void pf_move_history_add(struct pf_move_history *history, int from);

/* The node nearest to `wanted` that is allowed, not `full`, and nearer to it than `home` is; or PF_NO_NODE.
 */
int pf_policy_fall_back(const struct pf_distances *distances, uint64_t full, int wanted, int home);
