/* The project's targets for speed and memory, held against a run of `pagefit bench --peers`. */
#pragma once

#include "cli/bench/results.h"

enum { PF_BENCH_TARGETS = 13 };

enum pf_target_status { PF_TARGET_MET, PF_TARGET_UNDECIDED, PF_TARGET_MISSED };

struct pf_bench_target {
    const char *name, *measure;
    double bound;
    bool at_least;
    enum pf_target_status status; /* the worst of any case */
    size_t count;                 /* 0 if it was not measured */
    struct pf_target_case {
        struct pf_interval interval;
        enum pf_target_status status;
        bool within_noise; /* of a speed: it is level or undecided */
        char where[96];
    } cases[PF_BENCHMARK_COUNT]; /* the worst value first */
};

/* "met", "undecided" or "missed". */
const char *pf_target_status_name(enum pf_target_status status);

void pf_bench_targets(const struct pf_bench_results *results, struct pf_bench_target out[PF_BENCH_TARGETS]);
