/* Several reports side by side: their figures, their totals, and what stands out. */
#pragma once

#include "base/cpuset.h"
#include "cli/report/files.h"

/* The figures that ranks are compared by, which are also the columns of the table. */
enum pf_metric {
    PF_METRIC_SIZE,
    PF_METRIC_LARGE_BYTES,
    PF_METRIC_PAGE_SIZE,
    PF_METRIC_THREADS,
    PF_METRIC_DTLB_MISSES,
    PF_METRIC_ITLB_MISSES,
    PF_METRIC_PAGE_FAULTS,
    PF_METRIC_COUNT,
};

struct pf_figures {
    struct pf_figure {
        bool known, inferred;
        uint64_t value;
    } of[PF_METRIC_COUNT];
};

/* What a row may have to tell of, apart from its figures. */
enum pf_trouble { PF_TROUBLE_FALLBACK, PF_TROUBLE_CROWDED, PF_TROUBLE_UNMEASURED, PF_TROUBLES };

/* What is kept of one report. Its size does not depend on the number of threads. */
struct pf_merge_row {
    uint64_t hash; /* of the JSON */
    char file[256], host[72];
    char name[256]; /* "rank 3", or its file outside an MPI job */
    int pid, rank, rank_count;
    struct pf_figures figures;
    struct pf_report_region pages; /* of all regions */
    struct pf_cpuset allowed, seen, pinned;
    int node; /* of all its threads, or -1 */
    struct pf_report_placement placement;
    struct pf_report_migration migration;
    char *troubles[PF_TROUBLES]; /* each says how, or is NULL */
    json_t *json;                /* only if the merge keeps it */
    bool odd;                    /* a finding singles it out */
};

/* Starts as all zeroes, apart from `keeps_json`. */
struct pf_merge {
    bool keeps_json;
    size_t count, capacity;
    struct pf_merge_row **rows;
    void *known; /* a search tree of the rows */
    struct pf_report *first, *total;
    size_t threads;
    struct pf_figures total_figures;
    json_t *findings;    /* {"kind", "ranks", "message"} each */
    char *missing_ranks; /* in list form, or NULL */
};

/* Adds a report, unless it has been added before. */
void pf_merge_add(struct pf_merge *merge, const struct pf_saved *saved);

/* Orders the rows by rank, and sets `total_figures`. There is at least one. */
void pf_merge_finish(struct pf_merge *merge);

void pf_merge_free(struct pf_merge *merge);

/* One figure, as the tables and the findings spell it; "-" if it is unknown. */
struct pf_word pf_figure_word(const struct pf_figures *figures, enum pf_metric metric);

extern const char *const pf_metric_headings[PF_METRIC_COUNT];

/* The rows, by host and then by rank, for the caller to free. */
struct pf_merge_row **pf_merge_by_host(const struct pf_merge *merge);
