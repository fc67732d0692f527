#include "base/text.h"
#include "cli/pool/state.h"

#include <inttypes.h>
#include <stdio.h>

static void print_counts(const char *indent, const char *name, const struct pf_pool *pages)
{
    printf("%s%-14s %8" PRIu64 " %8" PRIu64, indent, name, pages->total, pages->free);
}

static void print_pool(const struct pf_pool_state *pool, const char *indent)
{
    char name[32];
    const struct pf_pool *pages = &pool->pages;
    pf_format(name, sizeof name, "%s%s", pf_size_word(pool->page_size).text,
              pool->is_default ? " (default)" : "");
    print_counts(indent, name, pages);
    printf(" %9" PRIu64 "   %s", pages->reserved,
           pf_bytes_word(pf_pool_unreserved(pages) * pool->page_size).text);
    if (pages->overcommit > pages->surplus)
        printf(", and up to %" PRIu64 " more pages on demand", pages->overcommit - pages->surplus);
    if (pages->surplus)
        printf(" (%" PRIu64 " pages leave the pool when their jobs end)", pages->surplus);
    putchar('\n');

    for (size_t i = 0; pool->node_count > 1 && pages->total && i < pool->node_count; i++) {
        pf_format(name, sizeof name, "  node %d", pool->nodes[i].node);
        print_counts(indent, name, &pool->nodes[i].pages);
        putchar('\n');
    }
}

void pf_pools_print(const struct pf_pools *pools, const char *indent)
{
    if (!pools->count) {
        printf("%sThis kernel has no hugetlb pages.\n", indent);
        return;
    }
    printf("%s%-14s %8s %8s %9s   %s\n", indent, "Page size", "Pages", "Free", "Reserved", "For a new job");
    for (size_t i = 0; i < pools->count; i++)
        print_pool(&pools->of[i], indent);
}

static json_t *nodes_json(const struct pf_pool_state *pool)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < pool->node_count; i++) {
        const struct pf_node_pool *node = &pool->nodes[i];
        json_array_append_new(nodes,
                              json_pack("{si sI sI sI}", "node", node->node < 0 ? 0 : node->node, "pages",
                                        (json_int_t)node->pages.total, "free", (json_int_t)node->pages.free,
                                        "surplus", (json_int_t)node->pages.surplus));
    }
    return nodes;
}

json_t *pf_pools_json(const struct pf_pools *pools)
{
    json_t *list = json_array();
    for (size_t i = 0; i < pools->count; i++) {
        const struct pf_pool_state *pool = &pools->of[i];
        const struct pf_pool *pages = &pool->pages;
        json_t *entry = json_pack("{ss sI sb}", "size", pf_size_word(pool->page_size).text, "page_size",
                                  (json_int_t)pool->page_size, "default", pool->is_default);
        const struct {
            const char *name;
            uint64_t value;
        } counts[] = {
            {"pages", pages->total},
            {"free", pages->free},
            {"reserved", pages->reserved},
            {"surplus", pages->surplus},
            {"overcommit", pf_min(pages->overcommit, INT64_MAX)},
            {"unclaimed_bytes", pf_pool_unreserved(pages) * pool->page_size},
        };
        for (size_t at = 0; at < PF_COUNT(counts); at++)
            json_object_set_new(entry, counts[at].name, json_integer((json_int_t)counts[at].value));
        json_object_set_new(entry, "nodes", nodes_json(pool));
        json_array_append_new(list, entry);
    }
    return list;
}
