/* What the kernel tells of a running job: a process of this user's, and those that descend from it. */
#pragma once

#include "base/cpuset.h"
#include "counters/counters.h"
#include "os/page_sizes.h"
#include "report/report.h"

struct pf_watched_thread {
    int tid, last_cpu;
    char name[32];
    struct pf_cpuset cpus;
    uint64_t cpu_ms;
    unsigned busy_percent; /* during the look */
};

struct pf_observation {
    struct pf_process_table table; /* those that matter */
    size_t processes;
    uint64_t look_ms;

    /* The rest is of the process that is busiest now. */
    struct pf_process_row process;
    bool under_pagefit, has_openmp;
    struct pf_memory_use memory;
    struct pf_report_region pages; /* its anonymous memory, by page size */
    uint64_t could_be_large;       /* on base pages, in well-filled mappings that have room for large ones */
    bool thp_is_off;
    size_t thread_count;
    struct pf_watched_thread threads[PF_REPORT_MAX_THREADS];
    struct pf_watched_rate {
        double per_second; /* or -1 */
        char event[PF_EVENT_NAME_MAX], reason[PF_EVENT_REASON_MAX];
    } rates[PF_BASIC_EVENTS];
};
