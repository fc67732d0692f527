/* What pagefit adds to the run of a program that does nothing. */
#pragma once

#include "cli/bench/results.h"

/* Sets `preload_ms` and `launcher_ms`. */
void pf_bench_time_startup(struct pf_bench_results *results);
