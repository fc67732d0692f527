#include "cli/pool/plan.h"

/* A node that may change. `level` is the count that is made even: its free pages, or all its pages. */
struct share {
    const struct pf_node_pool *node;
    uint64_t level, target;
};

static bool names_nodes(const struct pf_pool_request *request)
{
    return pf_cpuset_next(&request->nodes, -1) >= 0;
}

static bool covers(const struct pf_pool_request *request, const struct pf_node_pool *node)
{
    return !names_nodes(request) || pf_cpuset_has(&request->nodes, pf_pool_node_bit(node->node));
}

/* The counts of the request's nodes together. A reservation belongs to no node, so they bear only as much
 * of it as the other nodes cannot. */
static struct pf_pool covered_pages(const struct pf_pool_state *pool, const struct pf_pool_request *request)
{
    struct pf_pool sum = {.reserved = pool->pages.reserved};
    for (size_t i = 0; i < pool->node_count; i++) {
        const struct pf_pool *pages = &pool->nodes[i].pages;
        if (covers(request, &pool->nodes[i])) {
            sum.total += pages->total;
            sum.free += pages->free;
        } else {
            sum.reserved -= pf_min(pages->free, sum.reserved);
        }
    }
    return sum;
}

uint64_t pf_pool_measure(const struct pf_pool_state *pool, const struct pf_pool_request *request)
{
    struct pf_pool pages = covered_pages(pool, request);
    return request->goal == PF_POOL_FREE ? pf_pool_unreserved(&pages) : pages.total;
}

uint64_t pf_pool_in_use(const struct pf_pool_state *pool, const struct pf_pool_request *request)
{
    struct pf_pool pages = covered_pages(pool, request);
    return pages.total - pf_pool_unreserved(&pages);
}

static void plan_release(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                         struct pf_pool_plan *out)
{
    if (!names_nodes(request)) {
        if (pool->pages.total > pool->pages.surplus)
            out->writes[out->count++] = (struct pf_pool_write){PF_ALL_NODES, 0};
        return;
    }
    for (size_t i = 0; i < pool->node_count; i++) {
        const struct pf_node_pool *node = &pool->nodes[i];
        if (covers(request, node) && node->pages.total > node->pages.surplus)
            out->writes[out->count++] = (struct pf_pool_write){node->node, 0};
    }
}

/* Starts each node from the least that it may have, and returns their number. */
static size_t list_shares(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                          const struct pf_cpuset *full, struct share *out)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->node_count; i++) {
        const struct pf_node_pool *node = &pool->nodes[i];
        if (!covers(request, node) || pf_cpuset_has(full, pf_pool_node_bit(node->node)))
            continue;
        uint64_t used = node->pages.total - node->pages.free;
        out[count++] = request->goal == PF_POOL_FREE
                           ? (struct share){node, node->pages.free, node->pages.total}
                           : (struct share){node, used, used};
    }
    return count;
}

/* Gives each page to the lowest node. */
static void spread(uint64_t pages, struct share *shares, size_t count, bool only_with_cpus)
{
    for (; pages; pages--) {
        struct share *lowest = NULL;
        for (size_t i = 0; i < count; i++)
            if ((shares[i].node->has_cpus || !only_with_cpus) && (!lowest || shares[i].level < lowest->level))
                lowest = &shares[i];
        if (!lowest)
            return;
        lowest->level++;
        lowest->target++;
    }
}

static bool has_node_with_cpus(const struct pf_pool_state *pool)
{
    for (size_t i = 0; i < pool->node_count; i++)
        if (pool->nodes[i].has_cpus)
            return true;
    return false;
}

static void add_writes(const struct share *shares, size_t count, bool growing, struct pf_pool_plan *out)
{
    for (const struct share *share = shares; share < shares + count; share++)
        if (growing ? share->target > share->node->pages.total : share->target < share->node->pages.total)
            out->writes[out->count++] = (struct pf_pool_write){share->node->node, share->target};
}

void pf_pool_plan(const struct pf_pool_state *pool, const struct pf_pool_request *request,
                  const struct pf_cpuset *full, struct pf_pool_plan *out)
{
    out->count = 0;
    if (request->goal == PF_POOL_RELEASE) {
        plan_release(pool, request, out);
        return;
    }
    struct share shares[PF_POOL_MAX_NODES];
    size_t count = list_shares(pool, request, full, shares);
    uint64_t kept = pf_pool_measure(pool, request);
    for (size_t i = 0; i < count; i++)
        kept -= shares[i].node->pages.total - shares[i].target;
    spread(request->pages - pf_min(kept, request->pages), shares, count,
           !names_nodes(request) && has_node_with_cpus(pool));

    /* Growing comes first, since the kernel frees no page that a reservation still needs. */
    add_writes(shares, count, true, out);
    add_writes(shares, count, false, out);
}
