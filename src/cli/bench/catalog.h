/* The programs that `pagefit bench` can run. */
#pragma once

#include "base/util.h"

#include <limits.h>

enum pf_benchmark_trait {
    PF_TRAIT_DEFAULT = 1,
    PF_TRAIT_STATIC = 2, /* its data are not on the heap, so no allocator can reach them */
    PF_TRAIT_SMALL_OBJECTS = 4,
    PF_TRAIT_OPTIONAL = 8, /* it is built only where there is a compiler for its language */
    PF_TRAIT_JOB = 16,     /* a program of the user's, whose `summary` is its path */
};

struct pf_benchmark {
    const char *name; /* also that of its file */
    unsigned traits;
    const char *summary;
};

enum { PF_BENCHMARK_COUNT = 44 };

extern const struct pf_benchmark pf_benchmarks[PF_BENCHMARK_COUNT];

/* Whether `choice` is "all", or only has dash-separated words of the benchmark's name. */
bool pf_benchmark_matches(const struct pf_benchmark *benchmark, const char *choice);

/* The path of a file in the benchmarks' folder. */
void pf_benchmark_file(const char *name, char out[PATH_MAX]);

void pf_benchmark_path(const struct pf_benchmark *benchmark, char out[PATH_MAX]);
