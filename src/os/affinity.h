/* CPU masks as the kernel has them. These are raw system calls, so no interposer sees them, pagefit's own
 * included. Nothing here allocates or changes errno. */
#pragma once

#include "base/cpuset.h"

/* `tid` is any thread or process, or 0 for the caller. Both return 0 or -errno. */
int pf_os_get_affinity(int tid, struct pf_cpuset *out);
int pf_os_set_affinity(int tid, const struct pf_cpuset *mask);

/* The CPU that a thread of this process last ran on, or -1. */
int pf_os_last_cpu(int tid);

/* The page faults of a thread of this process, or -1. */
int64_t pf_os_thread_faults(int tid);

struct pf_run_queue_time {
    uint64_t waited_ns,
        turns; /* from schedstat: time spent runnable but not running, and timeslices received */
};

/* The totals of any thread since it started. Returns 0 or -errno. */
int pf_os_run_queue_time(int tid, struct pf_run_queue_time *out);

/* The parent of any process, or -1. */
int pf_os_parent(int pid);

/* The NUMA node that holds all of `cpus`, or -1 if none does. */
int pf_os_node_of(const struct pf_cpuset *cpus);
