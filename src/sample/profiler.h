/* `--counters sample`: the consumer of samples that finds the hot functions and arrays. */
#pragma once

#include "sample/sampler.h"

/* The perf events that add up to one kind of TLB miss. With no terms, it cannot be sampled here. */
struct pf_miss_event {
    const struct perf_event_attr *terms;
    size_t term_count;
    const char *name; /* must outlive the profiler */
};

/* Loads the libraries that profiling needs, before main, and starts to track the loaded objects. */
void pf_profiler_prepare(void);

/* Starts to sample TLB misses, or CPU time if DTLB misses cannot be sampled. It must not run inside malloc.
 */
void pf_profiler_start(struct pf_miss_event dtlb, struct pf_miss_event itlb);

/* Notifications, ignored unless profiling is on. The first two make sure that samples are attributed to the
 * library that was loaded when they were taken. */
void pf_profiler_before_unload(void);
void pf_profiler_objects_changed(void);
void pf_profiler_thread_started(void);

/* Stops sampling, and ranks and symbolizes the samples. That allocates, so with `in_handler` it stores only a
 * reason. */
void pf_profiler_finish(bool in_handler, struct pf_hot_spots *out);

void pf_profiler_after_fork(void);
