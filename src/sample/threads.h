/* The threads that are sampled, and the rings and timers of each. Any thread may call these. */
#pragma once

#include "sample/snapshot.h"

void pf_threads_define(enum pf_sample_cause cause, const struct perf_event_attr *terms, size_t count);

/* True in a child that was forked without the atfork handlers. It has the tables but no rings, and perhaps a
 * held lock, so it must call none of the functions below. */
bool pf_threads_are_foreign(void);

/* Starts or stops a cause in all threads. Starting returns -errno if it fails in the calling thread. */
int pf_threads_start(enum pf_sample_cause cause);
void pf_threads_stop(enum pf_sample_cause cause);

/* Registers the calling thread, which is then sampled until it exits. */
void pf_threads_join(void);

/* Adds the threads that did not register, and removes those of them that have exited. */
void pf_threads_review(void);

/* The samples since the last call, or NULL. If the batch is full, there may be more. It lasts until the next
 * call. */
const struct pf_batch *pf_threads_collect(void);

/* Fills in all but `decoder_error`. */
void pf_threads_status(struct pf_sampler_status *out);

void pf_threads_after_fork(void);
