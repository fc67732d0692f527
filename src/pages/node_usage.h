/* How much of the heap and .bss the kernel has on each node, near their peak. Nothing here allocates. */
#pragma once

#include "base/util.h"

enum { PF_USAGE_MAX_NODES = 64 };

/* Until this is called nothing is measured. */
void pf_node_usage_enable(void);

/* For pages/usage.c, which calls it from one thread at a time. */
void pf_node_usage_measure(void);

/* Bytes by node number; all 0 if there has been no count. Call it after pf_usage_peak. */
const uint64_t *pf_node_usage_peak(void);

void pf_node_usage_reset(void);
