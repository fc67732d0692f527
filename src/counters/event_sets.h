/* An event set is the perf counters of one thread: one for each term of each derived event. Together the sets
 * cover the process without overlap, so no thread uses two hardware counters for one event. Nothing here
 * allocates. One thread at a time may add sets; any thread may read them meanwhile. */
#pragma once

#include "base/lock.h"
#include "counters/derived_event.h"

enum pf_event_set_state { PF_SET_UNUSED, PF_SET_OPEN, PF_SET_CLOSED };

struct pf_event_values {
    uint64_t cpu_ns;
    int64_t faults; /* from getrusage or /proc, or -1 */
    struct pf_event_value {
        uint64_t value;
        int error; /* 0; -EBADF if the program closed a counter; -EBUSY if it was never scheduled on the PMU
                    */
        bool inferred; /* it was multiplexed, and scaled up */
    } of[PF_MAX_EVENTS];
};

struct pf_event_set {
    _Atomic enum pf_event_set_state state;
    atomic_bool combined; /* it is reported in the sum of other threads */
    bool inherited;       /* it also counts all descendants of its thread */
    bool in_worker;       /* its descriptors are in the worker's table */
    int tid;
    struct pf_lock opening; /* held while the set is being opened; the new thread waits on it */
    struct pf_event_values
        last; /* the final counts once closed; until then, open errors and the counts from before a move */
};

/* Opens an event set for each existing thread. `errors` gets 0 for an event that is being counted, -ENOTSUP
 * for one with no terms, -EMFILE if it would take too many descriptors, or -errno. */
void pf_event_sets_begin(const struct pf_derived_event *events, size_t count, bool inherited,
                         int errors[PF_MAX_EVENTS]);

/* Adds a set, still to be opened. Returns NULL if descriptors or slots are short. Some are kept back for
 * inherited sets. */
struct pf_event_set *pf_event_sets_add(bool inherited);

/* Starts to count in thread `tid`. Errors are recorded in `last`. */
void pf_event_set_open(struct pf_event_set *set, int tid);

/* Reopens the counters in the worker's descriptor table, or back in the program's, keeping the counts. The
 * program must have one thread. */
void pf_event_set_move(struct pf_event_set *set, bool to_worker);
/* For a caller that may be a signal handler: from now on this thread's waits for the worker time out. */
void pf_event_sets_limit_waits(void);

/* Saves the final counts, and closes the descriptors. */
void pf_event_set_close(struct pf_event_set *set);

/* The set at `index`, or NULL past the last. */
struct pf_event_set *pf_event_set_at(size_t index);

/* Reads the current or final counts. Returns false for a set that was never opened. */
bool pf_event_set_read(const struct pf_event_set *set, struct pf_event_values *out);

/* Adds the counts of `part`. The first error of an event stays. */
void pf_event_values_add(struct pf_event_values *sum, const struct pf_event_values *part);

/* In the child of a fork: drops the parent's sets. */
void pf_event_sets_after_fork(void);
