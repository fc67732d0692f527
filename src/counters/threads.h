/* Counts by thread. Each thread has a post of its own for as long as it lives. When descriptors or rows run
 * short, a thread that creates another trades its post for one that all its descendants inherit, and they are
 * counted together. So the totals stay whole, however many threads come and go. */
#pragma once

#include "counters/event_sets.h"

#include <pthread.h>

/* How a new thread is to be counted. */
struct pf_thread_ticket {
    struct pf_event_set *set; /* its own, or NULL */
    bool combined;
};

/* In the creator of a thread, before and after. `thread` is NULL if it failed. The new thread waits until its
 * meters are open. */
struct pf_thread_ticket pf_counters_expect_thread(void);
void pf_counters_thread_created(struct pf_thread_ticket ticket, const pthread_t *thread);

/* First thing in the new thread. */
void pf_counters_thread_started(struct pf_thread_ticket ticket);

/* For the program's one thread, before the worker ends. */
void pf_counters_leave_worker(void);

struct pf_thread_counts {
    int tid;          /* 0 for the threads that were counted together */
    unsigned threads; /* how many it stands for; 0 for those that were never announced, and so not counted */
    bool ended;
    struct pf_event_values values;
};

/* Calls `visit` for each thread that has a post, in the order of their birth, and then for all others
 * together, if there are any. It allocates nothing and takes no lock. */
void pf_counters_each_thread(void (*visit)(const struct pf_thread_counts *thread, void *context),
                             void *context);

/* For counters.c: */
void pf_counted_threads_enable(void);
void pf_counted_threads_begin(const struct pf_derived_event *events, size_t count, int errors[PF_MAX_EVENTS]);
bool pf_counted_threads_missed_one(void); /* for want of descriptors, so no total is whole */
void pf_counted_threads_after_fork(void);
