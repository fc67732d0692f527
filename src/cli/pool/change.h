/* Resizes a hugetlb pool, and checks what the kernel really did. */
#pragma once

#include "cli/pool/plan.h"

struct pf_pool_outcome {
    enum pf_pool_result {
        PF_POOL_DONE,
        PF_POOL_UNEVEN,      /* done, but some node gave less than its share */
        PF_POOL_IN_USE,      /* running jobs hold `pages`, which is more than the total asked for */
        PF_POOL_NO_MEMORY,   /* the machine has free memory for only `pages` more */
        PF_POOL_NOT_ALLOWED, /* `error` says why, and `plan` is what root would write */
        PF_POOL_REFUSED,     /* a write failed with `error` */
        PF_POOL_SHORT,       /* the kernel gave only `pages`, as the request counts them */
    } result;
    int error; /* an errno */
    uint64_t pages;
    struct pf_pool_plan plan;
};

/* Brings `pool` up to date as well. After a failure the pool has its former size, since part of a pool
 * takes memory from everyone and does not serve the job. */
void pf_pool_change(struct pf_pool_state *pool, const struct pf_pool_request *request,
                    struct pf_pool_outcome *out);

/* Gives each node of `pool`, which is up to date, the size that it had `before`. */
void pf_pool_restore(struct pf_pool_state *pool, const struct pf_pool_state *before);

/* 0 if this process may resize the pool, or -errno. */
int pf_pool_check_access(size_t page_size, int node);

/* The file that a write goes to. */
void pf_pool_file(size_t page_size, int node, char *buffer, size_t capacity);
