/* What `pagefit bench` is to run: benchmarks, and columns, which are the ways to run each of them. */
#pragma once

#include "base/log.h"
#include "cli/bench/catalog.h"
#include "cli/measure/experiment.h"

enum { PF_BENCH_MAX_ROUNDS = 1000, PF_BENCH_MAX_PEERS = 16 };

/* The first columns, except in a sweep. Those of --against follow, and then the peers. */
enum { PF_BENCH_PLAIN, PF_BENCH_PAGEFIT };

struct pf_bench_column {
    enum pf_column_kind { PF_COLUMN_PLAIN, PF_COLUMN_PAGEFIT, PF_COLUMN_AGAINST, PF_COLUMN_PEER } kind;
    char name[PATH_MAX];
    char allocator[PATH_MAX]; /* of a peer: the library whose malloc a trial run called */
    size_t baseline;          /* the plain column that its speed-up is over */
    char *variables;          /* what it adds to the environment, as an envz vector */
    size_t variables_length;
};

struct pf_bench_plan {
    size_t benchmark_count, column_count;
    const struct pf_benchmark *benchmarks[PF_BENCHMARK_COUNT];
    struct pf_bench_column columns[PF_MAX_VARIANTS];
    struct pf_effort effort; /* for each benchmark */
    char **run_options;      /* as typed, in the form of an argv */
    size_t size;             /* or 0 */
    bool quick, list, sweep, peers, json, csv;
    enum pf_verbosity verbosity;
    /* What --peers and its options ask for. The arrays follow the table of peers. */
    struct pf_peer_choice {
        bool some, wanted[PF_BENCH_MAX_PEERS];     /* all are, unless `some` is set */
        const char *libraries[PF_BENCH_MAX_PEERS]; /* NULL for the usual one */
        bool pool_given, may_change_pool;
        size_t pool_bytes;
    } peer_choice;
};

/* Dies if the plan has no room for it. */
struct pf_bench_column *pf_bench_add_column(struct pf_bench_plan *plan, enum pf_column_kind kind,
                                            const char *name);

void pf_column_set(struct pf_bench_column *column, const char *name, const char *value);

/* The value that the column gives a variable, or "". */
const char *pf_column_get(const struct pf_bench_column *column, const char *name);
