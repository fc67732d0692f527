/* Turns a round's references into counts by cell and node, and asks the kernel how many were local. */
#pragma once

#include "numa/areas.h"
#include "numa/nodes.h"
#include "numa/sleep.h"
#include "sample/references.h"

/* What the engine knows of the process. */
struct pf_numa_state {
    struct pf_nodes nodes;
    struct pf_areas areas;
    struct pf_thread_nodes thread_nodes;
    float load[PF_MAX_NODES]; /* recent references, by the node of their page */
    int main_tid;
    bool has_team; /* other threads than the main one have been seen at work */
};

struct pf_traffic {
    struct pf_locality all;
    struct pf_locality on_own_node; /* only of threads that were running on their home node */
};

/* Counts a round's references, and returns their locality. A round in which the main thread of a
 * multithreaded program works alone is ignored: it is serial I/O, which must not pull the team's pages to it.
 * `awaits_team` treats the program as multithreaded already. Unless `counting`, the cells' counts stay
 * unchanged. */
struct pf_traffic pf_traffic_take(struct pf_numa_state *state, const struct pf_reference *references,
                                  size_t count, bool awaits_team, bool counting);
