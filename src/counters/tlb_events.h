/* The events that count page walks, by CPU family and in libpfm's names. PAPI's presets will not do: on AMD
 * and Arm CPUs they also count the misses that the second-level TLB serves. */
#pragma once

#include "base/event.h"

struct pf_tlb_family {
    const char *pmus;                   /* libpfm's names of those that the row has been checked against */
    const char *events[PF_EVENT_COUNT]; /* native events joined by "+", or NULL */
};

/* A CPU takes each event from the first row that it has it in. A row of zeroes ends the table. */
extern const struct pf_tlb_family pf_tlb_families[];
