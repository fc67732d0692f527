#include "cli/tlb/knees.h"

#include "cli/measure/stats.h"

#include <math.h>
#include <string.h>

/* A second-level hit costs several cycles, so a smaller step is no level. */
#define LEAST_STEP_NS 0.5

double pf_tlb_cost_at(const struct pf_tlb_point *points, size_t count, size_t pages)
{
    while (count && points[count - 1].pages > pages)
        count--;
    return count ? points[count - 1].cost_ns : 0;
}

/* Of those from `first` up to, but not including, `end`. */
static double median_of(const double *values, size_t first, size_t end)
{
    double copy[PF_TLB_MAX_POINTS];
    memcpy(copy, values + first, (end - first) * sizeof *copy);
    return pf_stats_of(copy, end - first).median;
}

void pf_tlb_find_costs(struct pf_tlb_point *points, size_t count, size_t lines_per_page)
{
    double costs[PF_TLB_MAX_POINTS];
    for (size_t i = 0, own = 0; i < count; i++) {
        while (points[own + 1 < i ? own + 1 : i].pages <= points[i].pages / lines_per_page)
            own++;
        /* One earlier point serves several later ones, so its noise must not carry over. */
        double packed_cost = own && own + 1 < i ? median_of(costs, own - 1, own + 2) : 0;
        costs[i] = points[i].cost_ns =
            points[i].spread_ns - points[i].packed_ns + (packed_cost < LEAST_STEP_NS ? 0 : packed_cost);
    }
}

static double least_of(const double *values, size_t first, size_t end)
{
    double least = INFINITY;
    for (size_t i = first; i < end; i++)
        least = fmin(least, values[i]);
    return least;
}

/* How far a point lies from the middle of its neighbours, as a rule. Steps are too few to move it. */
static double noise_of(const double *costs, size_t count)
{
    double distances[PF_TLB_MAX_POINTS];
    for (size_t i = 1; i + 1 < count; i++)
        distances[i] = fabs(costs[i] - (costs[i - 1] + costs[i + 1]) / 2);
    return median_of(distances, 1, count - 1);
}

/* The first point from `first` on that has at least so many pages, or `count`. */
static size_t reaching(const struct pf_tlb_point *points, size_t first, size_t count, size_t pages)
{
    while (first < count && points[first].pages < pages)
        first++;
    return first;
}

struct pf_tlb_levels pf_tlb_find_levels(const struct pf_tlb_point *points, size_t count)
{
    enum { LEAST_PLATEAU = 2, LEAST_BEYOND = 3 };
    struct pf_tlb_levels levels = {0};
    if (count < LEAST_PLATEAU + LEAST_BEYOND)
        return levels;
    double raw[PF_TLB_MAX_POINTS], costs[PF_TLB_MAX_POINTS];
    for (size_t i = 0; i < count; i++)
        raw[i] = points[i].cost_ns;
    /* A median of three drops a lone outlier, and keeps a step where it is. */
    for (size_t i = 0; i < count; i++)
        costs[i] = i && i + 1 < count ? median_of(raw, i - 1, i + 2) : raw[i];
    double least_step = fmax(LEAST_STEP_NS, 4 * noise_of(raw, count)), hit = 0;

    size_t start = 0;
    for (size_t rise = LEAST_PLATEAU; rise + LEAST_BEYOND <= count && levels.count < PF_TLB_LEVELS; rise++) {
        double plateau = median_of(costs, start, rise);
        hit = levels.count ? hit : plateau;
        /* A page walk costs at least twice what a hit in the second level does. And slow reads vary more. */
        double step = fmax(fmax(least_step, plateau - hit), points[rise].packed_ns / 3);
        if (least_of(costs, rise, count) < plateau + step)
            continue;
        /* A TLB that does not evict its oldest entry has a soft knee. It is full where a quarter of the step
         * is taken. */
        size_t past = pf_min(reaching(points, rise, count, 2 * points[rise - 1].pages), count - LEAST_BEYOND);
        double next = median_of(costs, past, past + LEAST_BEYOND);
        size_t last = rise - 1;
        while (last + 1 < past && costs[last + 1] < plateau + (next - plateau) / 4)
            last++;
        while (last > start && costs[last] > plateau + (next - plateau) / 4)
            last--;
        start = pf_min(reaching(points, last, count, 2 * points[last].pages), count - LEAST_BEYOND);
        levels.of[levels.count++] =
            (struct pf_tlb_level){points[last].pages, median_of(costs, start, start + LEAST_BEYOND) - hit};
        rise = start + LEAST_PLATEAU - 1;
    }
    return levels;
}
