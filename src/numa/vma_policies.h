/* Who else has a say in where the hot areas' pages go: the program, and the kernel's balancer.
 *
 * The balancer leaves alone any mapping with a policy of its own. MPOL_LOCAL is such a policy, and places new
 * pages just as the default does. */
#pragma once

#include "numa/areas.h"

/* Whether the balancer is on, and would act on the calling thread's memory. */
bool pf_numa_balancing_applies(void);

enum pf_balancing { PF_BALANCING_KEEP, PF_BALANCING_EXCLUDE, PF_BALANCING_RESTORE };

/* Marks the cells that overlap a policy of the program's. `balancing` is against the balancer. */
void pf_vma_policies_scan(struct pf_areas *areas, enum pf_balancing balancing);
