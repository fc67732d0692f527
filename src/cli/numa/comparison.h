/* Runs the kernels of `pagefit numa`: with page migration, with none, and with the kernel's balancer. All
 * ways run under pagefit, so that page sizes and binding are the same in each. */
#pragma once

#include "cli/measure/experiment.h"
#include "cli/measure/runner.h"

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
    size_t mib, seconds;
    struct pf_effort effort; /* for each kernel */
    char **run_options;      /* as an argv */
    size_t run_option_count;
    bool json, balancer_is_on;
    unsigned nodes;
    int threads;
    struct pf_runner runner;
};

struct pf_numa_kernel {
    const char *name;
    bool chosen;
    struct pf_numa_comparison *comparison;
    struct pf_experiment experiment; /* its variants are the ways, and its values the figures */
};

/* A failure ends the process. */
void pf_numa_compare(struct pf_numa_comparison *comparison, struct pf_numa_kernel *kernel);

/* The gain of a way over no migration, once it has settled. */
struct pf_gain pf_numa_gain(const struct pf_numa_kernel *kernel, enum pf_numa_way way);
