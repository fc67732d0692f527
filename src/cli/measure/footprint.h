/* The memory of all the processes of a run, by the kernel's account, sampled while it goes on. */
#pragma once

#include <sys/types.h>

/* Starts as all zeroes. Pages that processes share count once. */
struct pf_footprint {
    double peak_bytes;
    double anonymous_bytes, large_bytes; /* each summed over the samples */
};

void pf_footprint_sample(struct pf_footprint *footprint, pid_t session);
