/* What `pagefit bench` has measured: an experiment for each benchmark, whose variants are the columns. */
#pragma once

#include "cli/bench/plan.h"
#include "cli/measure/runner.h"

/* The values of a run. The benchmark's own figures come first. */
enum pf_bench_value {
    PF_BENCH_MAX_FIGURES = 4,
    PF_BENCH_SPEED = PF_BENCH_MAX_FIGURES, /* the geometric mean of those that are rates */
    PF_BENCH_THREADS,
    PF_BENCH_PEAK_BYTES,
    PF_BENCH_KERNEL_SHARE, /* of resident bytes on large pages, by the kernel's account */
    PF_BENCH_REPORT_SHARE, /* the same by pagefit's report */
    PF_BENCH_INFERRED,     /* 1 if the report says so of that share, and else 0 */
    PF_BENCH_FELL_BACK,    /* the same of the run */
};

struct pf_bench_result {
    struct pf_bench_results *all;
    const struct pf_benchmark *benchmark;
    struct pf_experiment experiment;
    char problem[96];
    char *expected; /* what a job printed in its first run */
    size_t figure_count;
    struct pf_bench_figure {
        char name[24], unit[16];
        bool is_rate; /* so more is better */
    } figures[PF_BENCH_MAX_FIGURES];
};

struct pf_bench_results {
    const struct pf_bench_plan *plan;
    struct pf_runner runner;
    int status; /* of the command */
    struct pf_bench_result of[PF_BENCHMARK_COUNT];
    size_t note_count; /* the warnings in pagefit's reports, and what held a peer back */
    struct pf_note notes[PF_MAX_NOTES];
    size_t pool_bytes;                          /* that were free for the peers */
    struct pf_interval preload_ms, launcher_ms; /* added to the run of `true`; measured with --peers */
};

/* Keeps a note for after the figures, unless there is one on `topic` already. */
void pf_bench_note(struct pf_bench_results *results, const char *topic, const char *format, ...)
    PF_PRINTF(3, 4);

static inline struct pf_series pf_bench_series(const struct pf_bench_result *result, size_t column,
                                               size_t value)
{
    return (struct pf_series){&result->experiment, column, value, 0};
}

static inline struct pf_stats pf_bench_stats(const struct pf_bench_result *result, size_t column,
                                             size_t value)
{
    return pf_series_stats(pf_bench_series(result, column, value));
}

/* The gain of a column over its baseline, in one figure. */
struct pf_gain pf_bench_gain(const struct pf_bench_result *result, size_t column, size_t figure);

/* The gain in speed of pagefit's column over another. */
struct pf_gain pf_bench_lead(const struct pf_bench_result *result, size_t column);

/* One figure in one column, as every form of output shows it. */
struct pf_bench_cell {
    struct pf_stats stats;
    struct pf_interval speedup;
    enum pf_verdict verdict;
};
struct pf_bench_cell pf_bench_cell(const struct pf_bench_result *result, size_t column, size_t figure);
