/* Finds the owners of whole ranges from sparse samples. It is pure.
 *
 * Threads mostly work on contiguous parts of an array, so a few samples can speak for the cells between them.
 * An area is cut into runs, each either one node's or shared, such that they explain the samples best at a
 * fixed price for each cut. */
#pragma once

#include "numa/area.h"

/* Sets each cell's `owner` and `uncertain`. A cell whose owner has changed with a thread's move may move
 * again, whatever its bounces. */
void pf_infer(struct pf_area *area);

/* Pools the samples of one run at a time. All zeroes to begin with, and after pf_infer. */
struct pf_run_counts {
    const struct pf_area *area;
    size_t start, end;
    float counts[PF_MAX_NODES];
};

/* Stores the counts that a cell is judged by: its own if it has many or no owner, and otherwise its run's.
 * Returns false if there are none. */
bool pf_infer_evidence(const struct pf_area *area, size_t index, struct pf_run_counts *run, float *counts);
