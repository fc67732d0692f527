/* Runs a benchmark in its columns, and judges each run. */
#pragma once

#include "cli/bench/results.h"

/* What a run printed. */
struct pf_bench_output {
    char out[8192], err[8192];
};

/* Runs `argv` with the column's variables. */
struct pf_process pf_bench_launch(struct pf_runner *runner, const struct pf_bench_column *column,
                                  char *const *argv, struct pf_bench_output *output);

/* Runs a benchmark in all columns, until their comparisons are decided or its budget ends. A failure is
 * explained, and sets the results' status. */
void pf_bench_compare(struct pf_bench_result *result);
