/* This machine's nodes. libnuma must be loaded. */
#pragma once

#include "base/cpuset.h"
#include "numa/policy.h"

struct pf_nodes {
    struct pf_distances distances;
    int numbers[PF_MAX_NODES];  /* the kernel's node number for each index */
    int8_t of_cpu[PF_MAX_CPUS]; /* index plus 1, or 0 if not yet known */
};

/* Returns NULL, or why they cannot be used. */
const char *pf_nodes_read(struct pf_nodes *out);

/* Rereads which nodes the caller's cpuset and memory policy allow. */
void pf_nodes_refresh(struct pf_nodes *nodes);

/* Each gives an index, or PF_NO_NODE. */
int pf_nodes_index(const struct pf_nodes *nodes, int number);
int pf_nodes_of_cpu(struct pf_nodes *nodes, int cpu);

/* The bytes that a node can take without coming under pressure. */
size_t pf_nodes_room(const struct pf_nodes *nodes, int index);
