#include "numa/traffic.h"

#include "base/hash.h"
#include "numa/library.h"

enum { MOST_LOCATED = 2048, CHUNK = 128 };

struct chunk {
    size_t count;
    uint64_t weight; /* the references that each stands for */
    void *pages[CHUNK];
    struct {
        struct pf_cell *cell;
        int user;
        bool on_own_node;
    } of[CHUNK];
};

static void locate(struct pf_numa_state *state, struct chunk *chunk, struct pf_traffic *traffic)
{
    int numbers[CHUNK];
    pf_libnuma_locate(chunk->count, chunk->pages, numbers);
    for (size_t i = 0; i < chunk->count; i++) {
        int node = pf_nodes_index(&state->nodes, numbers[i]);
        if (node == PF_NO_NODE)
            continue;
        struct pf_locality locality = {node == chunk->of[i].user ? chunk->weight : 0, chunk->weight};
        pf_locality_add(&traffic->all, locality);
        if (chunk->of[i].on_own_node)
            pf_locality_add(&traffic->on_own_node, locality);
        state->load[node] += (float)chunk->weight;
        chunk->of[i].cell->node = (int16_t)node;
    }
    chunk->count = 0;
}

static bool is_serial(struct pf_numa_state *state, const struct pf_reference *references, size_t count)
{
    enum { SOME_WORK = 16 };
    size_t of_main = 0, of_others = 0;
    for (const struct pf_reference *reference = references; reference < references + count; reference++)
        if (pf_areas_find(&state->areas, reference->address))
            ++*(reference->tid == state->main_tid ? &of_main : &of_others);
    state->has_team |= of_others >= SOME_WORK;
    return of_main >= 9 * of_others;
}

struct pf_traffic pf_traffic_take(struct pf_numa_state *state, const struct pf_reference *references,
                                  size_t count, bool awaits_team, bool counting)
{
    struct pf_traffic traffic = {0};
    if (!count || (is_serial(state, references, count) && (state->has_team || awaits_team)))
        return traffic;
    for (int node = 0; node < state->nodes.distances.count; node++)
        state->load[node] /= 2;
    struct chunk chunk = {.weight = (count + MOST_LOCATED - 1) / MOST_LOCATED};
    size_t hits = 0;
    for (const struct pf_reference *reference = references; reference < references + count; reference++) {
        struct pf_area *area = pf_areas_find(&state->areas, reference->address);
        int user = pf_nodes_of_cpu(&state->nodes, reference->cpu);
        if (!area || user == PF_NO_NODE)
            continue;
        bool on_own_node = pf_thread_nodes_add(&state->thread_nodes, reference->tid, user) == user;
        if (counting && on_own_node)
            pf_area_count(area, reference->address, user, reference->tid);
        if (pf_hash64(hits++) % chunk.weight)
            continue;
        struct pf_backing backing = area->extent.backing;
        chunk.pages[chunk.count] = (void *)pf_align_down(
            reference->address, backing.source == PF_SOURCE_HUGETLB ? backing.page_size : 1);
        chunk.of[chunk.count].cell = &area->cells[pf_area_index(area, reference->address)];
        chunk.of[chunk.count].user = user;
        chunk.of[chunk.count].on_own_node = on_own_node;
        if (++chunk.count == CHUNK)
            locate(state, &chunk, &traffic);
    }
    locate(state, &chunk, &traffic);
    return traffic;
}
