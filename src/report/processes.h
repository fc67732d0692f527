/* The processes of a job that matter, a row for each. Nothing here allocates. */
#pragma once

#include "base/text.h"

enum { PF_MAX_PROCESS_ROWS = 64 };

enum pf_process_state { PF_STATE_ENDED, PF_STATE_RUNNING, PF_STATE_ENDING, PF_STATE_KILLED };

const char *pf_process_state_name(unsigned state);

struct pf_process_row {
    char program[40], cpus[64];
    int pid;
    enum pf_process_state state; /* a killed process has the figures of its last snapshot */
    unsigned signal, threads;
    uint64_t started_ms; /* after the job's start */
    uint64_t elapsed_ms, cpu_ms, peak_bytes, anonymous_bytes, large_bytes, page_faults, dtlb_misses;
    bool has_dtlb_misses;
};

/* The most CPU time comes first. */
struct pf_process_table {
    size_t count;
    struct pf_process_row of[PF_MAX_PROCESS_ROWS];
};

/* The row of a process that has not ended, or NULL. */
struct pf_process_row *pf_processes_find(struct pf_process_table *table, int pid);

/* Adds the row, or replaces that process's. A full table drops the one with the least CPU time. */
void pf_processes_put(struct pf_process_table *table, const struct pf_process_row *row);

/* Says so if busy processes were confined to the same CPU at the same time. */
void pf_processes_describe_crowding(const struct pf_process_table *table, struct pf_text *out);
