/* A post is one meter for each term of each recipe, on one thread. The posts together cover the process, and
 * none overlaps another, so that no thread takes two hardware counters for one event.
 *
 * Nothing here allocates. One thread at a time may add posts, and any may read them meanwhile. */
#pragma once

#include "base/lock.h"
#include "counters/recipe.h"

enum pf_post_state { PF_POST_UNUSED, PF_POST_OPEN, PF_POST_CLOSED };

struct pf_tally {
    uint64_t cpu_ns;
    int64_t faults; /* by the kernel's own account of the thread, or -1 */
    struct pf_tally_count {
        uint64_t value;
        int error;     /* 0; -EBADF if the program closed a meter; -EBUSY if the hardware was never free */
        bool inferred; /* it was scaled up */
    } of[PF_MAX_EVENTS];
};

struct pf_post {
    _Atomic enum pf_post_state state;
    atomic_bool pooled; /* its counts go with those of other threads */
    bool inherited;     /* it also covers all threads that descend from its own */
    bool in_worker;     /* its descriptors are the worker's */
    int tid;
    struct pf_lock gate; /* its thread waits here until it is open */
    struct pf_tally
        last; /* once it is closed; before that, the errors of opening it and the counts from before a move */
};

/* Opens a post on each thread that exists. `errors` gets 0 for an event that is being counted, -ENOTSUP for
 * one with no recipe, -EMFILE if it would take too many descriptors, or -errno. */
void pf_posts_begin(const struct pf_recipe *recipes, size_t count, bool inherited, int errors[PF_MAX_EVENTS]);

/* A post that is still to be opened. NULL if there is no room, which there is for an inherited one long after
 * there is none for others. */
struct pf_post *pf_posts_add(bool inherited);

void pf_post_open(struct pf_post *post, int tid);

/* Hands the counting over to the worker, or takes it back, while the program has one thread. */
void pf_post_move(struct pf_post *post, bool to_worker);
/* The caller may be a signal handler, and from now on will not wait long for the worker. */
void pf_posts_hurry(void);

/* Keeps the last counts, and gives the descriptors back. */
void pf_post_close(struct pf_post *post);

/* The post at `index`, or NULL past the last. */
struct pf_post *pf_post_at(size_t index);

/* Returns false for one that was never opened. */
bool pf_post_read(const struct pf_post *post, struct pf_tally *out);

/* Adds the counts of `part`. The first error of an event stays. */
void pf_tally_add(struct pf_tally *sum, const struct pf_tally *part);

/* Forgets the parent's posts. */
void pf_posts_after_fork(void);
