/* One perf_event_open counter, on one thread or inherited by the threads that it creates. PAPI's own event
 * sets are unsuitable inside someone else's program: they include forked children, use low descriptors that
 * the program may close and reuse, conflict with the program's own PAPI counters, and cannot be read in a
 * signal handler. So the events that PAPI chose are reopened here. Nothing here allocates or blocks. */
#pragma once

#include "os/file.h"

#include <linux/perf_event.h>

struct pf_perf_counter {
    struct pf_kept_fd kept;
    uint64_t id; /* PERF_EVENT_IOC_ID; all anonymous descriptors (eventfd, epoll) share one inode */
};

struct pf_perf_reading {
    uint64_t count;
    uint64_t enabled_ns, running_ns; /* they differ when the event was multiplexed */
};

/* How many counters may be open: half of RLIMIT_NOFILE. */
size_t pf_perf_counter_budget(void);

/* Starts to count `event` in the thread `tid`, or 0 for the caller. Returns 0, -ESRCH if it has ended, or
 * -errno. */
int pf_perf_counter_open(const struct perf_event_attr *event, int tid, bool inherited,
                         struct pf_perf_counter *out);

/* Returns 0, or -EBADF if the program has closed it. */
int pf_perf_counter_read(const struct pf_perf_counter *counter, struct pf_perf_reading *out);

/* Closes the descriptor, unless the program has closed or reused it. */
void pf_perf_counter_close(const struct pf_perf_counter *counter);

/* A generic event, in user mode. */
struct perf_event_attr pf_perf_generic_event(unsigned type, unsigned config);

/* Whether the kernel lets this thread count a generic event in user mode. Returns 0 or -errno. */
int pf_perf_counter_probe(unsigned type, unsigned config);
