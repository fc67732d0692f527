/* The results of profiling, as plain data shared by the profiler and the reports. */
#pragma once

#include "base/util.h"

/* The event that triggered a sample. CPU time is the fallback where TLB misses cannot be sampled. */
enum pf_sample_cause { PF_SAMPLE_TIME, PF_SAMPLE_DTLB_MISS, PF_SAMPLE_ITLB_MISS, PF_SAMPLE_CAUSES };

enum pf_spot_kind {
    PF_SPOT_FUNCTION,
    PF_SPOT_STATIC,
    PF_SPOT_COMMON, /* a member of a Fortran COMMON block */
    PF_SPOT_HEAP,
    PF_SPOT_MAPPING,
    PF_SPOT_STACK,
    PF_SPOT_OTHER,
    PF_SPOT_KINDS,
};

struct pf_spot {
    enum pf_spot_kind kind;
    bool inferred;    /* a small block, attributed to the site of a neighbouring or earlier block */
    uint64_t weight;  /* misses, or nanoseconds */
    uint64_t bytes;   /* of the array, or of the site's largest block; or 0 */
    uint64_t address; /* of the symbol in its file, or 0 */
    char name[120];   /* the symbol, or the function that allocated; "" if there is none */
    char object[64];  /* the program or library */
    char source[72];  /* "solver.c:12", or "solver+0x11a4": a function's hottest access, or the allocation */
    char caller[136]; /* of the function that allocated: "main (solver.c:40)" */
};

enum { PF_MAX_SPOTS = 8 };

/* Sorted by weight, largest first. */
struct pf_spots {
    size_t count;
    struct pf_spot of[PF_MAX_SPOTS];
};

struct pf_spot_table {
    bool sampled;
    uint64_t samples;
    uint64_t total; /* the weight of all samples, including those with no memory access */
    char event[160];
    struct pf_spots functions, data;
};

struct pf_hot_spots {
    bool wanted;
    bool by_signal;
    unsigned threads_left_out;
    uint64_t lost_samples;
    char unavailable[200];       /* why the tables are missing or cover only part of the run; or "" */
    char data_unavailable[120];  /* why accesses were not decoded. All of a function's time then counts */
    char names_unavailable[120]; /* why symbols or lines are missing */
    struct pf_spot_table tables[PF_SAMPLE_CAUSES];
};

/* Inserts `spot` into a list sorted by weight, or adds its weight to an equal entry. A full list drops its
 * lightest entry. */
void pf_spots_add(struct pf_spot *list, size_t *count, size_t capacity, const struct pf_spot *spot);

/* The kind as reports spell it, such as "heap". */
const char *pf_spot_kind_name(enum pf_spot_kind kind);

/* "time", "dtlb_misses" or "itlb_misses". */
const char *pf_sample_cause_name(enum pf_sample_cause cause);
