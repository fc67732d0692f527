/* The fields of placement and migration. */
#include "report/fields.h"

const struct pf_report_hold pf_report_holds[PF_REPORT_HOLDS] = {
    {"bounce_limit", "has reached the bounce limit"},
    {"own_policy", "has a memory policy of the program's own"},
    {"node_full", "found its node full"},
    {"refused", "is pinned or shared, and the kernel will not move it"},
};

struct node_item {
    int node;
    uint64_t bytes;
};

static bool get_node(const void *root, const void *owner, size_t index, void *item)
{
    (void)root;
    uint64_t bytes = ((const struct pf_report_placement *)owner)->node_bytes[index];
    *(struct node_item *)item = (struct node_item){(int)index, bytes};
    return bytes;
}

static const char *put_node(void *owner, size_t index, const void *item)
{
    (void)index;
    const struct node_item *from = item;
    if (from->node >= 0 && from->node < PF_REPORT_MAX_NODES)
        ((struct pf_report_placement *)owner)->node_bytes[from->node] += from->bytes;
    return NULL;
}

static const struct pf_adapter nodes = {get_node, put_node, 0};

/* The mean of the reports' shares, weighted by their samples. It comes before the sum of those. */
static void merge_local_share(struct pf_report_local_share *total, const struct pf_report_local_share *part)
{
    double samples = (double)total->samples + (double)part->samples;
    total->local_samples += (double)part->samples * part->percent / 100;
    if (samples > 0)
        total->percent = (unsigned)(200 * total->local_samples / samples + 1) / 2;
}

static void merge_before(void *total, const void *part, bool first)
{
    (void)first;
    merge_local_share(&((struct pf_report_migration *)total)->before,
                      &((const struct pf_report_migration *)part)->before);
}

static void merge_after(void *total, const void *part, bool first)
{
    (void)first;
    merge_local_share(&((struct pf_report_migration *)total)->after,
                      &((const struct pf_report_migration *)part)->after);
}

static const char *hold_key(unsigned hold)
{
    return pf_report_holds[hold].key;
}

/* clang-format off */

#define PF_OWNER struct node_item
static const struct pf_field node_fields[] = {
    PF_ROW("node",  INDEX, NONE, PF_AT(node)),
    PF_ROW("bytes", BYTES, NONE, PF_AT(bytes)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_placement
const struct pf_field pf_placement_fields[] = {
    PF_ROW("policy", TEXT, SAME,  PF_AT(policy), .mixed = "mixed"),
    PF_ROW("nodes",  LIST, ITEMS, PF_THROUGH(nodes, struct node_item, PF_REPORT_MAX_NODES), PF_OR_NULL,
                                  .members = node_fields),
    {0},
};
#undef PF_OWNER

static const struct pf_field held_fields[] = {PF_ROW(NULL, BYTES, SUM, .size = sizeof(uint64_t))};

#define PF_OWNER struct pf_report_migration
const struct pf_field pf_migration_fields[] = {
    PF_ROW("state",                TEXT,    SAME,   PF_AT(state), .if_empty = "off", .mixed = "mixed"),
    PF_ROW("reason",               TEXT,    FIRST,  PF_AT(reason)),
    PF_ROW("local_percent_before", PERCENT, CUSTOM, PF_AT(before.percent), PF_IF(before.samples),
                                                    .merge_with = merge_before),
    PF_ROW("local_percent_after",  PERCENT, CUSTOM, PF_AT(after.percent), PF_IF(after.samples),
                                                    .merge_with = merge_after),
    PF_ROW("samples_before",       COUNT,   SUM,    PF_AT(before.samples)),
    PF_ROW("samples_after",        COUNT,   SUM,    PF_AT(after.samples)),
    PF_ROW("pages_moved",          COUNT,   SUM,    PF_AT(pages_moved)),
    PF_ROW("bytes_moved",          COUNT,   SUM,    PF_AT(bytes_moved)),
    PF_ROW("most_moves",           COUNT,   MAX,    PF_AT(most_moves)),
    PF_ROW("time_ms",              COUNT,   SUM,    PF_AT(time_ms)),
    PF_ROW("rounds",               COUNT,   SUM,    PF_AT(rounds)),
    PF_ROW("iterative_rounds",     COUNT,   SUM,    PF_AT(iterative_rounds)),
    PF_ROW("sleeps",               COUNT,   SUM,    PF_AT(sleeps)),
    PF_ROW("thread_moves",         COUNT,   SUM,    PF_AT(thread_moves)),
    PF_ROW("held_bytes",           KEYED,   ITEMS,  PF_ARRAY(held_bytes), .name = hold_key,
                                                    .members = held_fields),
    PF_ROW("balancer_excluded",    FLAG,    MAX,    PF_AT(balancer_excluded)),
    {0},
};
#undef PF_OWNER

/* clang-format on */
