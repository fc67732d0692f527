/* Machine-wide memory statistics. Nothing here allocates. */
#pragma once

#include "base/util.h"

/* One counter of /proc/vmstat, or 0 if this kernel lacks it. */
uint64_t pf_os_vmstat(const char *name);

/* Whether automatic NUMA balancing is on. */
bool pf_os_numa_balancing(void);
