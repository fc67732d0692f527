/* Reads what a bundled benchmark prints, as benchmarks/harness.h describes it. */
#pragma once

#include "cli/bench/results.h"

/* Fills in a run's `values`, and from the first run the names in `result`. Returns false unless there are
 * figures, all of them sound, and the check passed. */
bool pf_bench_read_output(const char *text, struct pf_bench_result *result, double values[PF_RUN_VALUES]);
