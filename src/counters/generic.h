/* The kernel's generic perf events. They are also PAPI's last resort, and can be used without loading it. */
#pragma once

#include "counters/derived_event.h"

/* Defines the first `count` standard events. `out` must be zeroed. */
void pf_generic_choose(size_t count, struct pf_derived_event *out);
