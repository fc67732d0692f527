/* The home node of each thread, ignoring brief visits to other nodes. It is pure. */
#pragma once

#include "numa/policy.h"

enum { PF_MAX_TRACKED_THREADS = 4096 };

/* Zero it before first use. */
struct pf_thread_nodes {
    size_t count;
    struct pf_thread_node {
        int tid;
        int node;
        int seen_on;           /* the node that it has been observed on since `since_ms` */
        unsigned observations; /* 0 before the first */
        uint64_t since_ms;
    } of[PF_MAX_TRACKED_THREADS]; /* by tid */
    /* Thread migrations are numbered from 1. For each node, the last one from it and the last one to it. */
    uint32_t moves, left[PF_MAX_NODES], joined[PF_MAX_NODES];
};

/* The thread's home node, or PF_NO_NODE if it is not tracked. */
int pf_thread_nodes_find(const struct pf_thread_nodes *threads, int tid);

/* Tracks a thread that was sampled on `node`, and returns its home node. Until its first observation that is
 * `node` itself, since a new thread runs anywhere before it is pinned. */
int pf_thread_nodes_add(struct pf_thread_nodes *threads, int tid, int node);

/* Records that the thread runs on `node`. Returns true if that is now its home: it was there at three
 * consecutive observations, over at least `stay_ms`. */
bool pf_thread_node_observe(struct pf_thread_node *thread, int node, uint64_t now_ms, uint64_t stay_ms);

/* Records a thread migration, for pf_thread_nodes_decide. */
void pf_thread_nodes_note_move(struct pf_thread_nodes *threads, int from, int to);

/* As pf_policy_decide. But a page that follows a migrated thread is not ping-ponging, however late its counts
 * change, so its move history is reset. */
struct pf_decision pf_thread_nodes_decide(const struct pf_thread_nodes *threads, const struct pf_costs *costs,
                                          const float *counts, int home, struct pf_move_history *history,
                                          const struct pf_migration_tuning *tuning);

/* Stops tracking the thread at `index`. */
void pf_thread_nodes_remove(struct pf_thread_nodes *threads, size_t index);
