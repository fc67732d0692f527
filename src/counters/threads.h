/* Per-thread counts. Each thread has its own event set while it lives. When descriptors or slots run short, a
 * thread that creates another replaces its set with an inherited one, and it and its descendants are counted
 * together. So the totals stay complete, however many threads come and go. */
#pragma once

#include "counters/event_sets.h"

#include <pthread.h>

/* How a new thread is to be counted. */
struct pf_thread_ticket {
    struct pf_event_set *set; /* its own, or NULL */
    bool combined;
};

/* Called by the creating thread, before and after pthread_create. `thread` is NULL if that failed. The new
 * thread waits until its counters are open. */
struct pf_thread_ticket pf_counters_expect_thread(void);
void pf_counters_thread_created(struct pf_thread_ticket ticket, const pthread_t *thread);

/* First thing in the new thread. */
void pf_counters_thread_started(struct pf_thread_ticket ticket);

/* Moves the counters of a single-threaded program back from the worker, before that is stopped. */
void pf_counters_leave_worker(void);

struct pf_thread_counts {
    int tid;          /* 0 for the threads that were counted together */
    unsigned threads; /* how many threads it sums; 0 for threads not started through pthread_create, which are
                         not counted */
    bool ended;
    struct pf_event_values values;
};

/* Calls `visit` for each thread that has its own event set, in order of creation, and then once for all other
 * threads, if there are any. It allocates nothing and takes no lock. */
void pf_counters_each_thread(void (*visit)(const struct pf_thread_counts *thread, void *context),
                             void *context);

/* For counters.c: */
void pf_counted_threads_enable(void);
void pf_counted_threads_begin(const struct pf_derived_event *events, size_t count, int errors[PF_MAX_EVENTS]);
bool pf_counted_threads_missed_one(
    void); /* a thread got no counters for lack of descriptors, so the totals are incomplete */
void pf_counted_threads_after_fork(void);
