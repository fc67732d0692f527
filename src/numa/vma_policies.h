/* The memory policies of the mappings under the hot areas. Migration respects a policy that the program has
 * set. It also exempts the areas from automatic NUMA balancing, which skips any mapping with its own policy:
 * MPOL_LOCAL is one, and places new pages just as the default does. */
#pragma once

#include "numa/areas.h"

/* Whether automatic NUMA balancing is on, and applies to the calling thread's memory. */
bool pf_numa_balancing_applies(void);

enum pf_balancing { PF_BALANCING_KEEP, PF_BALANCING_EXCLUDE, PF_BALANCING_RESTORE };

/* Marks the cells that overlap a policy of the program's, and exempts the areas from NUMA balancing or
 * restores it, as `balancing` says. */
void pf_vma_policies_scan(struct pf_areas *areas, enum pf_balancing balancing);
