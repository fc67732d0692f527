/* The few NUMA calls that malloc itself needs, and for which it cannot load libnuma. */
#pragma once

#include "base/cpuset.h"

/* The nodes that this thread's faults may take pages from: its cpuset, narrowed by MPOL_BIND.
 * Returns 0, or -errno where the kernel has no NUMA or refuses to say. */
int pf_os_usable_nodes(struct pf_cpuset *out);
/* The same without the nodes that have no CPU, which are GPU or CXL memory; unless that leaves none. */
int pf_os_compute_nodes(struct pf_cpuset *out);

/* Our own policies carry MPOL_F_STATIC_NODES, which libnuma and hwloc never set. That tells them from the
 * program's, with no record to keep. */
enum { PF_POLICY_MARK = 1 << 15 };

/* mbind. Returns 0 or -errno. */
int pf_os_set_policy(void *start, size_t size, int mode, const struct pf_cpuset *nodes, unsigned flags);

/* The mode of the mapping's own policy, or -1 if the kernel refuses to say. */
int pf_os_policy_at(const void *address);
#define PF_NUMA_CALLS_REFUSED "the kernel refuses NUMA calls. A container needs --cap-add SYS_NICE for them"

/* Later faults in the range take pages from `node` while it has some. Returns 0 or -errno. */
int pf_os_prefer_node(void *start, size_t size, unsigned node);

/* The node of a resident page, or -1. */
int pf_os_node_of_page(const void *address);

/* Whether this thread's pages have a choice of node. */
bool pf_os_has_several_nodes(void);

/* The node of the CPU that the caller is on. */
unsigned pf_os_current_node(void);
