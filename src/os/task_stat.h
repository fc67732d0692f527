/* The CPU time, page faults and state of processes and threads. Nothing here allocates. */
#pragma once

#include "base/util.h"

struct pf_task_stat {
    char name[32];
    char state; /* as in proc(5) */
    int parent, last_cpu;
    uint64_t user_ms, system_ms, faults;
    uint64_t started_ms; /* after the boot */
};

/* Of one thread, or with a `tid` of 0 of the whole process. Returns 0 or -errno. */
int pf_os_task_stat(int pid, int tid, struct pf_task_stat *out);

/* The peak of the resident bytes, without hugetlb, of the process that has thread `tid`, or with 0 of the
 * caller's. Returns 0 if it cannot be read. */
size_t pf_os_peak_bytes(int tid);

/* False for a zombie too. */
bool pf_os_process_lives(int pid);

/* These are of the program, even in the worker while that is a process. The second gives only the times
 * and the faults, and returns 0 or -errno. */
int pf_program_pid(void);
int pf_program_stat(struct pf_task_stat *out);
uint64_t pf_program_faults(void);
