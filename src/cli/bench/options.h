/* The command line of `pagefit bench`. */
#pragma once

#include "cli/bench/plan.h"

/* The options of `pagefit run` are checked and exported, for its runs to inherit. Bad usage ends the process,
 * and so does --help. */
void pf_bench_read_options(char **argv, struct pf_bench_plan *out);
