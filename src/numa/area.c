#include "numa/area.h"

#include "os/vm.h"

#include <string.h>

static size_t cell_size_for(struct pf_extent extent)
{
    enum { MANY_CELLS = 65536 };
    size_t size = pf_max(extent.backing.page_size, 256 * PF_KIB);
    while (size < 2 * PF_MIB && (extent.end - extent.start) / size > MANY_CELLS)
        size *= 2;
    return size;
}

static size_t table_size(const struct pf_area *area)
{
    return area->cell_count * (sizeof *area->cells + (size_t)area->nodes * sizeof *area->counts);
}

static struct pf_node_count *counts_of(const struct pf_area *area, size_t index)
{
    return area->counts + index * (size_t)area->nodes;
}

bool pf_area_open(struct pf_area *area, struct pf_extent extent, int nodes)
{
    *area = (struct pf_area){.extent = extent, .cell_size = cell_size_for(extent), .nodes = nodes};
    area->cell_count = pf_area_index(area, extent.end - 1) + 1;
    area->cells = pf_vm_map_table(table_size(area));
    if (!area->cells)
        return false;
    area->counts = (struct pf_node_count *)(area->cells + area->cell_count);
    pf_area_forget(area);
    return true;
}

void pf_area_close(struct pf_area *area)
{
    if (area->cells)
        pf_vm_unmap(area->cells, table_size(area));
    area->cells = NULL;
}

void pf_area_inherit(struct pf_area *area, const struct pf_area *old)
{
    uintptr_t start = pf_max(area->extent.start, old->extent.start);
    uintptr_t end = pf_min(area->extent.end, old->extent.end);
    if (start >= end || area->cell_size != old->cell_size)
        return;
    size_t to = pf_area_index(area, start), from = pf_area_index(old, start);
    size_t count = pf_area_index(area, end - 1) + 1 - to;
    memcpy(&area->cells[to], &old->cells[from], count * sizeof *area->cells);
    memcpy(counts_of(area, to), counts_of(old, from), count * (size_t)area->nodes * sizeof *area->counts);
    area->remote_share = old->remote_share;
}

struct pf_extent pf_area_cell(const struct pf_area *area, size_t index)
{
    uintptr_t start = pf_align_down(area->extent.start, area->cell_size) + index * area->cell_size;
    return (struct pf_extent){pf_max(start, area->extent.start),
                              pf_min(start + area->cell_size, area->extent.end), area->extent.backing};
}

float pf_area_counts(const struct pf_area *area, size_t index, float *counts)
{
    float total = 0;
    for (int node = 0; node < area->nodes; node++)
        total += counts[node] = counts_of(area, index)[node].weight;
    return total;
}

/* The Boyer-Moore majority vote, with a saturating count. */
static void vote(struct pf_node_count *entry, unsigned tid)
{
    enum { MOST_VOTES = 15 };
    if (!entry->votes)
        entry->tid = tid;
    if (entry->tid != tid)
        entry->votes--;
    else if (entry->votes < MOST_VOTES)
        entry->votes++;
}

void pf_area_count(struct pf_area *area, uintptr_t address, int node, int tid)
{
    /* Counts are halved at this value, so that a cell adapts quickly when its users change. */
    const float enough = 128;
    size_t index = pf_area_index(area, address);
    struct pf_node_count *counts = counts_of(area, index);
    vote(&counts[node], (unsigned)tid);
    if (++counts[node].weight > enough)
        for (int other = 0; other < area->nodes; other++)
            counts[other].weight /= 2;
    int owner = area->cells[index].owner;
    area->new_samples++;
    area->owned_samples += owner >= 0;
    area->remote_samples += owner >= 0 && owner != node;
}

/* Counts decay with the number of new samples and not with time, so that a large area keeps enough of them.
 */
bool pf_area_age(struct pf_area *area)
{
    enum { LEAST_WINDOW = 3000, WINDOW_PER_CELL = 24, LEAST_SAMPLES = 64 };
    const float negligible = 0.05F, phase_margin = 0.2F;
    if (area->owned_samples >= LEAST_SAMPLES) {
        if ((float)area->remote_samples > (area->remote_share + phase_margin) * (float)area->owned_samples) {
            pf_area_forget(area);
            return true;
        }
        area->owned_samples = area->remote_samples = 0;
    }
    float window = (float)pf_max(LEAST_WINDOW, WINDOW_PER_CELL * area->cell_count);
    float kept = window / (window + (float)area->new_samples);
    for (struct pf_node_count *entry = area->counts;
         area->new_samples && entry < counts_of(area, area->cell_count); entry++) {
        entry->weight *= kept;
        if (entry->weight < negligible)
            *entry = (struct pf_node_count){0};
    }
    area->new_samples = 0;
    return false;
}

void pf_area_forget(struct pf_area *area)
{
    memset(area->counts, 0, area->cell_count * (size_t)area->nodes * sizeof *area->counts);
    for (struct pf_cell *cell = area->cells; cell < area->cells + area->cell_count; cell++)
        *cell = (struct pf_cell){
            .owner = PF_UNSEEN, .node = PF_NO_NODE, .history = cell->history, .has_policy = cell->has_policy};
    area->new_samples = area->owned_samples = area->remote_samples = 0;
    area->remote_share = 0;
}

static void follow_in_cell(struct pf_node_count *counts, int nodes,
                           const struct pf_thread_nodes *thread_nodes)
{
    struct pf_node_count after[PF_MAX_NODES] = {0};
    for (int node = 0; node < nodes; node++) {
        const struct pf_node_count *entry = &counts[node];
        int home = entry->weight > 0 ? pf_thread_nodes_find(thread_nodes, (int)entry->tid) : PF_NO_NODE;
        struct pf_node_count *sum = &after[home == PF_NO_NODE ? node : home];
        float weight = sum->weight + entry->weight;
        if (entry->weight > sum->weight)
            *sum = *entry;
        sum->weight = weight;
    }
    memcpy(counts, after, (size_t)nodes * sizeof *counts);
}

void pf_area_follow_threads(struct pf_area *area, const struct pf_thread_nodes *thread_nodes)
{
    for (size_t index = 0; index < area->cell_count; index++)
        follow_in_cell(counts_of(area, index), area->nodes, thread_nodes);
    area->owned_samples = area->remote_samples = 0;
}
