/* Infers the owning node of every cell from sparse samples. It is pure. Threads mostly work on contiguous
 * parts of an array, so a few samples predict the cells between them. An area is segmented into runs, each
 * owned by one node or shared, by minimum description length with a fixed cost for each boundary. */
#pragma once

#include "numa/area.h"

/* Sets each cell's `owner` and `uncertain`, and the area's `remote_share`. */
void pf_infer(struct pf_area *area);

/* Caches the summed counts of one run. Zero it before first use and after pf_infer. */
struct pf_run_counts {
    const struct pf_area *area;
    size_t start, end;
    float counts[PF_MAX_NODES];
};

/* Stores the counts that a cell is judged by: its own if it has many or no owner, and otherwise its run's.
 * Returns false if there are none. */
bool pf_infer_evidence(const struct pf_area *area, size_t index, struct pf_run_counts *run, float *counts);
