/* `--counters sample`: the consumer of samples that finds the hot functions and arrays. */
#pragma once

#include "sample/sampler.h"

/* The events whose sum is a kind of miss. With no terms, it cannot be sampled here. */
struct pf_miss_event {
    const struct perf_event_attr *terms;
    size_t term_count;
    const char *name; /* must last */
};

/* Does what needs the loader, before main. From then on it follows the loaded objects. */
void pf_profiler_prepare(void);

/* Samples misses if the DTLB's can be, and else time. It must not run inside malloc. */
void pf_profiler_start(struct pf_miss_event dtlb, struct pf_miss_event itlb);

/* These do nothing unless it has started. The first two keep samples with the code that they were taken in.
 */
void pf_profiler_before_unload(void);
void pf_profiler_objects_changed(void);
void pf_profiler_thread_started(void);

/* Ends the sampling and names what it found. That allocates, so a signal handler gets only the reason. */
void pf_profiler_finish(bool in_handler, struct pf_hot_spots *out);

void pf_profiler_after_fork(void);
