/* `pagefit bench --sweep`: a column for every combination of page size, binding and team size. */
#pragma once

#include "cli/bench/plan.h"

enum pf_sweep_axis { PF_SWEEP_PAGES, PF_SWEEP_BIND, PF_SWEEP_THREADS, PF_SWEEP_AXES };

/* Starts as all zeroes. Each axis is a list with commas, or "" if it is not swept. */
struct pf_sweep {
    char values[PF_SWEEP_AXES][512];
};

/* Takes "all", "AXIS" or "AXIS=A,B". It dies of a bad value. */
void pf_sweep_add(struct pf_sweep *sweep, const char *argument);

/* For each team size, a plain column and then those under pagefit. */
void pf_sweep_add_columns(const struct pf_sweep *sweep, struct pf_bench_plan *plan);
