/* A perf event that samples one thread into a ring buffer. The mapping alone keeps the event alive, so there
 * is no descriptor that the program could close, and neither fork nor exec inherits it. */
#pragma once

#include "sample/snapshot.h"

struct pf_perf_ring {
    struct perf_event_mmap_page *header; /* NULL if closed */
    enum pf_sample_cause cause;
    bool knows_address;
};

/* `event` is NULL for CPU time. Returns 0, -ENOMEM if no more memory may be locked, or -errno. */
int pf_perf_ring_open(struct pf_perf_ring *ring, enum pf_sample_cause cause,
                      const struct perf_event_attr *event, int tid);

/* The events that a sample stands for. One that takes turns on the PMU misses those in between. */
uint64_t pf_perf_sample_weight(uint64_t period, uint64_t enabled_ns, uint64_t running_ns);

/* Moves as many samples into `batch` as fit. */
void pf_perf_ring_drain(struct pf_perf_ring *ring, int tid, struct pf_batch *batch);

void pf_perf_ring_close(struct pf_perf_ring *ring);
