/* The kernel's generic events, which are PAPI's last choice for each figure and can be had without it. */
#pragma once

#include "counters/derived_event.h"

/* Makes recipes for the first `count` standard events. `out` starts as all zeroes. */
void pf_generic_choose(size_t count, struct pf_derived_event *out);
