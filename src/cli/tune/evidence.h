/* What the reports of one run prove: whether the program got the setting, and what it was like. */
#pragma once

#include "cli/measure/scratch.h"
#include "cli/tune/candidates.h"

/* Starts as all zeroes, and sums the reports of a run's ranks. */
struct pf_evidence {
    const char *bind;
    unsigned reports;
    char shortfall[400]; /* how the run fell short of its setting, or "" */
    struct pf_program_traits traits;
    uint64_t resident_bytes, large_bytes;
    uint64_t hugetlb_bytes; /* the most in one process */
    uint64_t dtlb_misses;
    char uncounted[256];  /* why there is no count of those, or "" */
    char own_malloc[400]; /* the note of a program that keeps its heap to itself under any setting, or "" */
};

/* Adds each report in `folder`, and removes it. `bind` is the policy that the setting asked for, or "". */
void pf_evidence_collect(struct pf_evidence *evidence, const struct pf_report_folder *folder,
                         const char *bind);
