/* How much memory pagefit may hold beyond what the program would without it. Nothing here allocates. */
#pragma once

#include "os/cgroup.h"

struct pf_allowance {
    size_t credit; /* for huge pages that are not proven to be dense */
    size_t waste;  /* for the unused parts of all huge pages */
    size_t spare;  /* for free heap that is still resident; and as much again for the threads' caches */
    bool is_tight; /* a limit is so near that nothing more may be kept for speed */
};

/* A pure function. `sharers` is how many processes may be growing under the same limit. */
struct pf_allowance pf_allowance_for(size_t resident, unsigned running_threads,
                                     const struct pf_memory_limit *limit, unsigned sharers);

void pf_allowance_setup(unsigned cpus, unsigned local_ranks);
/* As of the last update, for a process that uses at most `in_use` bytes. The first call reads the limit. */
struct pf_allowance pf_allowance(size_t in_use);
/* For the worker. Returns the anonymous resident bytes. */
size_t pf_allowance_update(void);
