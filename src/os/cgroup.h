/* The limits on hugetlb, memory and CPU time that cgroups, v1 or v2, put on this process. Nothing here
 * allocates. */
#pragma once

#include "base/util.h"

struct pf_hugetlb_limit {
    uint64_t
        limit; /* the lowest limit of the cgroup and its ancestors, in bytes; UINT64_MAX if there is none */
    uint64_t room;  /* the smallest unused amount among those cgroups */
    bool hidden;    /* a container may hide further limits */
    char file[512]; /* the file that sets `limit` */
};

/* Reads the hugetlb controller's limit for one page size. */
void pf_os_hugetlb_limit(size_t page_size, struct pf_hugetlb_limit *out);

struct pf_memory_limit {
    uint64_t limit, room; /* as above */
    unsigned processes;   /* in this process's own cgroup, if there is a limit */
};

/* Reads the memory controller's limit. Page cache counts as room. */
void pf_os_memory_limit(struct pf_memory_limit *out);

/* The CPU controller's quota, in thousandths of a CPU; or UINT64_MAX. */
uint64_t pf_os_cpu_quota(void);
