/* A post is one meter for each term of each recipe, on one thread. The posts together cover the process, and
 * none overlaps another, so that no thread takes two hardware counters for one event.
 *
 * Nothing here allocates. One thread at a time may add posts, and any may read them meanwhile. */
#pragma once

#include "base/lock.h"
#include "counters/derived_event.h"

enum pf_event_set_state { PF_SET_UNUSED, PF_SET_OPEN, PF_SET_CLOSED };

struct pf_event_values {
    uint64_t cpu_ns;
    int64_t faults; /* by the kernel's own account of the thread, or -1 */
    struct pf_event_value {
        uint64_t value;
        int error;     /* 0; -EBADF if the program closed a meter; -EBUSY if the hardware was never free */
        bool inferred; /* it was scaled up */
    } of[PF_MAX_EVENTS];
};

struct pf_event_set {
    _Atomic enum pf_event_set_state state;
    atomic_bool combined; /* its counts go with those of other threads */
    bool inherited;       /* it also covers all threads that descend from its own */
    bool in_worker;       /* its descriptors are the worker's */
    int tid;
    struct pf_lock opening; /* its thread waits here until it is open */
    struct pf_event_values
        last; /* once it is closed; before that, the errors of opening it and the counts from before a move */
};

/* Opens a post on each thread that exists. `errors` gets 0 for an event that is being counted, -ENOTSUP for
 * one with no recipe, -EMFILE if it would take too many descriptors, or -errno. */
void pf_event_sets_begin(const struct pf_derived_event *events, size_t count, bool inherited,
                         int errors[PF_MAX_EVENTS]);

/* A post that is still to be opened. NULL if there is no room, which there is for an inherited one long after
 * there is none for others. */
struct pf_event_set *pf_event_sets_add(bool inherited);

void pf_event_set_open(struct pf_event_set *set, int tid);

/* Hands the counting over to the worker, or takes it back, while the program has one thread. */
void pf_event_set_move(struct pf_event_set *set, bool to_worker);
/* The caller may be a signal handler, and from now on will not wait long for the worker. */
void pf_event_sets_limit_waits(void);

/* Keeps the last counts, and gives the descriptors back. */
void pf_event_set_close(struct pf_event_set *set);

/* The post at `index`, or NULL past the last. */
struct pf_event_set *pf_event_set_at(size_t index);

/* Returns false for one that was never opened. */
bool pf_event_set_read(const struct pf_event_set *set, struct pf_event_values *out);

/* Adds the counts of `part`. The first error of an event stays. */
void pf_event_values_add(struct pf_event_values *sum, const struct pf_event_values *part);

/* Forgets the parent's posts. */
void pf_event_sets_after_fork(void);
