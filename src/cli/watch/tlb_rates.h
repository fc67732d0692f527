/* Counts the TLB misses of another process's threads for a while, with the kernel's own events. */
#pragma once

#include "cli/watch/observation.h"

void pf_tlb_rates_start(const struct pf_observation *of);
void pf_tlb_rates_stop(struct pf_observation *out);
