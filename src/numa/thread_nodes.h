/* The node that each thread lives on, as opposed to one that it only visits. It is pure. */
#pragma once

#include "numa/policy.h"

enum { PF_MAX_TRACKED_THREADS = 4096 };

/* All zeroes is empty. */
struct pf_thread_nodes {
    size_t count;
    struct pf_thread_node {
        int tid;
        int node;
        int seen_on;           /* another node that it has been seen on ever since `since_ms` */
        unsigned observations; /* 0 before the first */
        uint64_t since_ms;
    } of[PF_MAX_TRACKED_THREADS]; /* by tid */
    /* Moves are numbered from 1. For each node, the last that left it, and the last that joined it. */
    uint32_t moves, left[PF_MAX_NODES], joined[PF_MAX_NODES];
};

/* PF_NO_NODE for a stranger. */
int pf_thread_nodes_find(const struct pf_thread_nodes *threads, int tid);

/* The same, for a thread that has been sampled on `node`. Until its first sighting, that is its home: a new
 * thread runs anywhere before it is pinned. */
int pf_thread_nodes_add(struct pf_thread_nodes *threads, int tid, int node);

/* Returns true if the thread has now moved for good: it was on one other node at three sightings in a row,
 * over `stay_ms` or more. */
bool pf_thread_node_observe(struct pf_thread_node *thread, int node, uint64_t now_ms, uint64_t stay_ms);

void pf_thread_nodes_note_move(struct pf_thread_nodes *threads, int from, int to);

/* As pf_policy_decide. But a page that goes the way that a thread went has not bounced, however late its
 * counts turn, so its travels start afresh. */
struct pf_decision pf_thread_nodes_decide(const struct pf_thread_nodes *threads, const struct pf_costs *costs,
                                          const float *counts, int home, struct pf_move_history *history,
                                          const struct pf_migration_tuning *tuning);

void pf_thread_nodes_remove(struct pf_thread_nodes *threads, size_t index);
