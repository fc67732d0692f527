/* The rounds of one benchmark in one column, reduced to what every form of output shows. */
#pragma once

#include "cli/bench/bench.h"
#include "cli/measure/stats.h"

struct pf_bench_cell {
    struct pf_stats stats;
    double speedup; /* over the column's baseline */
    bool within_noise;
};

/* Medians over the rounds, or NAN. */
struct pf_bench_memory {
    double share, peak_bytes, report_share;
    bool inferred, fell_back; /* in any round */
};

bool pf_bench_more_is_better(const struct pf_bench_figure *figure);

/* A trial for what those of a column have in common: the problem, the threads and the figures' names. */
const struct pf_bench_trial *pf_bench_sample(const struct pf_bench_results *results, size_t benchmark,
                                             size_t column);

struct pf_bench_cell pf_bench_cell(const struct pf_bench_results *results, size_t benchmark, size_t column,
                                   size_t figure);
struct pf_bench_memory pf_bench_memory(const struct pf_bench_results *results, size_t benchmark,
                                       size_t column);
