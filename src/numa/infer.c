#include "numa/infer.h"

#include <string.h>

/* An approximation to within 0.1, which is enough for code lengths. */
static float log2_of(unsigned number)
{
    int whole = 31 - __builtin_clz(number);
    return (float)whole + (float)number / (float)(1U << whole) - 1;
}

/* Code lengths in bits, of one sample and of a run boundary. They assume that 5% of an owned run's samples
 * come from other nodes. */
struct lengths {
    float own, remote, shared, cut;
};

static struct lengths code_lengths_for(const struct pf_area *area)
{
    uint64_t seen = 0;
    for (size_t i = 0; i < area->cell_count * (size_t)area->nodes; i++)
        seen |= (uint64_t)(area->counts[i].weight > 0) << i % (size_t)area->nodes;
    unsigned users = (unsigned)pf_max((size_t)__builtin_popcountll(seen), 2);
    return (struct lengths){.own = 0.07F,
                            .remote = 4.3F + log2_of(users - 1),
                            .shared = log2_of(users),
                            .cut = 7 + log2_of(users)};
}

/* The shortest encoding of the cells so far whose last run has a given owner. */
struct path {
    double bits;
    uint32_t run_start;
};

/* The Viterbi algorithm. A new run always branches off the best path, so each cell needs to store only that
 * path's last run. */
static void find_paths(struct pf_area *area)
{
    const struct lengths lengths = code_lengths_for(area);
    const int shared = area->nodes;
    struct path paths[PF_MAX_NODES + 1] = {0};
    int best = shared;
    for (size_t index = 0; index < area->cell_count; index++) {
        float counts[PF_MAX_NODES], total = pf_area_counts(area, index, counts);
        struct path cut = {paths[best].bits + lengths.cut, (uint32_t)index};
        for (int kind = 0; total > 0 && kind <= shared; kind++) {
            if (cut.bits < paths[kind].bits)
                paths[kind] = cut;
            paths[kind].bits += kind == shared
                                    ? total * lengths.shared
                                    : counts[kind] * lengths.own + (total - counts[kind]) * lengths.remote;
        }
        for (int kind = 0; kind <= shared; kind++)
            best = paths[kind].bits < paths[best].bits ? kind : best;
        area->cells[index].owner = (int16_t)(best == shared ? PF_SHARED : best);
        area->cells[index].run_start = paths[best].run_start;
    }
}

struct remote_share {
    float remote, all;
};

struct spread {
    size_t first, last; /* the first and last cell of the run that have samples */
    size_t longest_gap; /* the most consecutive unsampled cells that chance would explain */
};

/* Each cell's count is capped, so that one hot cell does not inflate the sample density. */
static struct spread spread_of(const struct pf_area *area, size_t start, size_t end)
{
    const float most_per_cell = 4, spacings = 8;
    float mass = 0, counts[PF_MAX_NODES];
    struct spread spread = {end, start, 0};
    for (size_t index = start; index < end; index++) {
        float total = pf_area_counts(area, index, counts);
        if (total > 0) {
            mass += total < most_per_cell ? total : most_per_cell;
            spread.first = pf_min(spread.first, index);
            spread.last = index;
        }
    }
    spread.longest_gap = mass > 0 ? (size_t)(spacings * (float)(spread.last + 1 - spread.first) / mass) : 0;
    return spread;
}

static void label(struct pf_area *area, size_t start, size_t end, int owner, bool uncertain)
{
    for (struct pf_cell *cell = &area->cells[start]; cell < &area->cells[end]; cell++) {
        cell->owner = (int16_t)owner;
        cell->uncertain = uncertain;
    }
}

/* An unsampled cell gets the run's owner only in a short gap between sampled ones. A long gap is cold data,
 * or belongs to a thread that has not been sampled there yet. */
static void label_run(struct pf_area *area, size_t start, size_t end, int owner,
                      struct remote_share *remote_share)
{
    struct spread spread = spread_of(area, start, end);
    size_t gap_start = end;
    bool was_uncertain = false;
    label(area, start, end, PF_UNSEEN, false);
    for (size_t index = start; index < end; index++) {
        float counts[PF_MAX_NODES], total = pf_area_counts(area, index, counts);
        if (total <= 0)
            continue;
        /* A single sample at either end of a run may be an outlier. */
        bool lone_end = (index == spread.first || index == spread.last) && total <= 1;
        bool uncertain = owner >= 0 && (2 * counts[owner] <= total || lone_end);
        if (gap_start < index && index - gap_start <= spread.longest_gap)
            label(area, gap_start, index, owner, uncertain || was_uncertain);
        label(area, index, index + 1, owner, uncertain);
        gap_start = index + 1;
        was_uncertain = uncertain;
        if (owner >= 0) {
            remote_share->remote += total - counts[owner];
            remote_share->all += total;
        }
    }
}

void pf_infer(struct pf_area *area)
{
    struct remote_share remote_share = {0};
    find_paths(area);
    for (size_t end = area->cell_count; end;) {
        struct pf_cell last = area->cells[end - 1];
        label_run(area, last.run_start, end, last.owner, &remote_share);
        end = last.run_start;
    }
    area->remote_share = remote_share.all > 0 ? remote_share.remote / remote_share.all : 0;
}

static void sum_run(const struct pf_area *area, size_t index, struct pf_run_counts *run)
{
    int owner = area->cells[index].owner;
    *run = (struct pf_run_counts){.area = area, .start = index};
    while (run->start && area->cells[run->start - 1].owner == owner)
        run->start--;
    for (run->end = run->start; run->end < area->cell_count && area->cells[run->end].owner == owner;
         run->end++) {
        float counts[PF_MAX_NODES];
        pf_area_counts(area, run->end, counts);
        for (int node = 0; node < area->nodes; node++)
            run->counts[node] += counts[node];
    }
}

bool pf_infer_evidence(const struct pf_area *area, size_t index, struct pf_run_counts *run, float *counts)
{
    const float many = 24;
    const struct pf_cell *cell = &area->cells[index];
    float total = pf_area_counts(area, index, counts);
    if (total >= many || cell->owner < 0 || cell->uncertain)
        return total > 0;
    if (run->area != area || index < run->start || index >= run->end)
        sum_run(area, index, run);
    memcpy(counts, run->counts, (size_t)area->nodes * sizeof *counts);
    return true;
}
