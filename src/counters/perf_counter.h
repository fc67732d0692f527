/* One kernel counter, on one thread, or on that and all the threads that it goes on to create.
 *
 * PAPI's own event sets cannot serve for a whole run inside someone else's program: they add in forked
 * children, sit on low descriptors that the program may close and reuse, keep the hardware from the
 * program's own counters, and cannot be read in a signal handler. So the events that PAPI chose are opened
 * again here. Nothing here allocates or waits. */
#pragma once

#include "os/file.h"

#include <linux/perf_event.h>

struct pf_perf_counter {
    struct pf_kept_fd kept;
    uint64_t id; /* tells it from an eventfd or epoll descriptor, which has the same inode */
};

struct pf_perf_reading {
    uint64_t count;
    uint64_t enabled_ns, running_ns; /* they differ when the event had to take turns on the hardware */
};

/* How many meters may be open: the program keeps at least half of the descriptors that it may have. */
size_t pf_perf_counter_budget(void);

/* Starts to count `event` in the thread `tid`, or 0 for the caller. Returns 0, -ESRCH if it has ended, or
 * -errno. */
int pf_perf_counter_open(const struct perf_event_attr *event, int tid, bool inherited,
                         struct pf_perf_counter *out);

/* Returns 0, or -EBADF if the program has closed it. */
int pf_perf_counter_read(const struct pf_perf_counter *counter, struct pf_perf_reading *out);

/* Leaves alone a descriptor that is no longer ours. */
void pf_perf_counter_close(const struct pf_perf_counter *counter);

/* A generic event, in user mode. */
struct perf_event_attr pf_perf_generic_event(unsigned type, unsigned config);

/* Whether the kernel lets this thread count a generic event in user mode. Returns 0 or -errno. */
int pf_perf_counter_probe(unsigned type, unsigned config);
