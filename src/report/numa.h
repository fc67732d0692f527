/* Where pages were placed, and what migration did. */
#pragma once

#include "base/util.h"

enum { PF_REPORT_MAX_NODES = 64, PF_REPORT_HOLDS = 4 };

struct pf_report_placement {
    char policy[24];
    uint64_t node_bytes[PF_REPORT_MAX_NODES]; /* of the heap and .bss; all 0 if they were not counted */
};

struct pf_report_local_share {
    uint64_t samples; /* 0 if it was not measured */
    unsigned percent;
    double local_samples; /* only while reports are merged */
};

struct pf_report_migration {
    char state[16]; /* "off", "needless", "unavailable", "awake", "asleep" or "stopped"; or "mixed" */
    char reason[200];
    struct pf_report_local_share before, after;
    uint64_t pages_moved, bytes_moved, most_moves, time_ms;
    uint64_t rounds, iterative_rounds, sleeps, thread_moves;
    uint64_t held_bytes[PF_REPORT_HOLDS];
    bool balancer_excluded;
};

/* Why memory stayed away from its users: the JSON's key, and the summary's words. */
extern const struct pf_report_hold {
    const char *key, *words;
} pf_report_holds[PF_REPORT_HOLDS];
