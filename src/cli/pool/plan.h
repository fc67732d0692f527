/* Works out which counts to write so that a pool meets a request. It reads and changes nothing. */
#pragma once

#include "base/cpuset.h"
#include "cli/pool/state.h"

enum pf_pool_goal {
    PF_POOL_FREE,    /* at least `pages` are free for a new job; nothing shrinks */
    PF_POOL_TOTAL,   /* the pool holds exactly `pages` */
    PF_POOL_RELEASE, /* it holds none, once the jobs that use it have ended */
};

struct pf_pool_request {
    enum pf_pool_goal goal;
    uint64_t pages;
    struct pf_cpuset nodes; /* the goal is about these nodes together; if empty, about the whole pool */
};

/* Writes to nr_hugepages, in order. */
struct pf_pool_plan {
    size_t count;
    struct pf_pool_write {
        int node; /* or PF_ALL_NODES */
        uint64_t pages;
    } writes[PF_POOL_MAX_NODES];
};

/* What the pool has now, as the request counts it: pages for a new job, or pages in all. */
uint64_t pf_pool_measure(const struct pf_pool_state *pool, const struct pf_pool_request *request);

/* The pages that running jobs hold or were promised, which a smaller pool must keep. */
uint64_t pf_pool_in_use(const struct pf_pool_state *pool, const struct pf_pool_request *request);

/* Spreads the pages as evenly as it can, and leaves the nodes in `full` as they are. Unless the request
 * names them, nodes without CPUs get no new pages. A total must not be below pf_pool_in_use. The plan
 * is empty if there is nothing to do, or no node is left to do it on. */
void pf_pool_plan(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                  const struct pf_cpuset *full, struct pf_pool_plan *out);

/* A node's number in a set of nodes. */
static inline unsigned pf_pool_node_bit(int node)
{
    return node == PF_ALL_NODES ? 0 : (unsigned)node;
}
