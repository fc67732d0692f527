/* A hot area and its reference counts by node. It is divided into cells, the units of migration: a large
 * page, or a group of smaller ones. Nothing here accesses the memory itself. */
#pragma once

#include "numa/thread_nodes.h"
#include "pages/candidates.h"

/* Values of a cell's `owner` other than a node. */
enum { PF_UNSEEN = -1, PF_SHARED = -2 };

/* What keeps a cell from moving to its preferred node. */
enum pf_held_by {
    PF_HELD_NONE,
    PF_HELD_BOUNCES,
    PF_HELD_POLICY,
    PF_HELD_ROOM,
    PF_HELD_KERNEL,
    PF_HELD_COUNT
};

struct pf_cell {
    uint32_t run_start; /* scratch space of pf_infer */
    int16_t owner;      /* as last inferred */
    int16_t node;       /* the node that the kernel last reported for one of its pages, or PF_NO_NODE */
    struct pf_move_history history;
    uint8_t held_by;
    uint8_t failures;
    bool uncertain;  /* its own samples, or those next to it, disagree with its owner */
    bool due;        /* it is to be examined in this round */
    bool has_policy; /* the program has given it a memory policy */
};

/* One node's references to one cell. */
struct pf_node_count {
    float weight;
    unsigned tid : 24; /* the thread that made most of them, if one did */
    unsigned votes : 8;
};

struct pf_extent {
    uintptr_t start, end;
    struct pf_backing backing;
};

struct pf_area {
    struct pf_extent extent;
    size_t cell_size, cell_count;
    int nodes;
    struct pf_cell *cells;
    struct pf_node_count *counts; /* `nodes` for each cell */
    float remote_share;           /* the share of references to owned cells that come from other nodes */
    /* Samples since the last round: all, those of owned cells, and of these, those from other nodes. */
    size_t new_samples, owned_samples, remote_samples;
};

/* Returns false if there is no memory for its tables. */
bool pf_area_open(struct pf_area *area, struct pf_extent extent, int nodes);
void pf_area_close(struct pf_area *area);

/* Copies the state of the cells that also exist in `old`. */
void pf_area_inherit(struct pf_area *area, const struct pf_area *old);

static inline size_t pf_area_index(const struct pf_area *area, uintptr_t address)
{
    return address / area->cell_size - area->extent.start / area->cell_size;
}

/* The part of the area that is in a cell. */
struct pf_extent pf_area_cell(const struct pf_area *area, size_t index);

/* Stores a cell's counts by node, and returns their sum. */
float pf_area_counts(const struct pf_area *area, size_t index, float *counts);

/* Counts one reference by thread `tid`, running on `node`. */
void pf_area_count(struct pf_area *area, uintptr_t address, int node, int tid);

/* Ends a round of counting, and decays old counts. If the new samples contradict the inferred owners, it
 * clears all counts and returns true: the program has entered a new phase. */
bool pf_area_age(struct pf_area *area);

/* Forgets the counts, but not how often each cell has moved. */
void pf_area_forget(struct pf_area *area);

/* The predictive criterion: moves the counts of each migrated thread from its old node to its new one. */
void pf_area_follow_threads(struct pf_area *area, const struct pf_thread_nodes *thread_nodes);
