/* The kernel's generic perf events. They are also PAPI's last resort, and can be used without loading it. */
#pragma once

#include "counters/derived_event.h"

/* Defines those of the first `count` standard events that have no terms yet. */
void pf_generic_choose(size_t count, struct pf_derived_event *out);
