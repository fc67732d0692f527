/* The forms in which `pagefit bench` prints. */
#pragma once

#include "cli/bench/results.h"

void pf_bench_print_table(const struct pf_bench_results *results);
void pf_bench_print_json(const struct pf_bench_results *results);
void pf_bench_print_csv(const struct pf_bench_results *results);

/* For --list. */
void pf_bench_list_table(const struct pf_bench_plan *plan);
void pf_bench_list_json(const struct pf_bench_plan *plan);
