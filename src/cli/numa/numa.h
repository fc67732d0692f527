/* pagefit numa: page migration, beside none and beside the kernel's balancer. */
#pragma once

#include "cli/measure/stats.h"

enum { PF_NUMA_KERNELS = 3, PF_NUMA_MOST_ROUNDS = 99 };

enum pf_numa_way { PF_NUMA_NONE, PF_NUMA_BALANCER, PF_NUMA_PAGEFIT, PF_NUMA_IDEAL, PF_NUMA_WAYS };

enum pf_numa_figure {
    PF_NUMA_LOCAL_BEFORE,
    PF_NUMA_LOCAL_AFTER,
    PF_NUMA_PAGES_MOVED, /* in base pages */
    PF_NUMA_MEAN_MS,
    PF_NUMA_SETTLED_MS,
    PF_NUMA_FIGURES,
};

struct pf_numa_comparison {
    size_t mib, seconds, rounds;
    char **run_options; /* as an argv */
    size_t run_option_count;
    bool json, balancer_is_on;
    unsigned nodes;
    int threads;
    struct pf_numa_kernel {
        const char *name;
        bool chosen;
        double figures[PF_NUMA_WAYS][PF_NUMA_FIGURES][PF_NUMA_MOST_ROUNDS];
    } kernels[PF_NUMA_KERNELS];
};

static inline bool pf_numa_can_try(const struct pf_numa_comparison *comparison, enum pf_numa_way way)
{
    return comparison->nodes > 1 && (way != PF_NUMA_BALANCER || comparison->balancer_is_on);
}

/* Runs a kernel once, and stores its figures. A failure ends the process. */
void pf_numa_try(struct pf_numa_comparison *comparison, struct pf_numa_kernel *kernel, enum pf_numa_way way,
                 size_t round);

/* As a table or as JSON. It sorts the figures. */
void pf_numa_print(struct pf_numa_comparison *comparison);
