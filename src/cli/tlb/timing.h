/* The latency of dependent reads, against the number of pages that they touch. */
#pragma once

#include "cli/tlb/curves.h"
#include "cli/tlb/pages.h"

/* Fills the points, the pieces and the rounds. It makes one round, however late. */
void pf_tlb_time(const struct pf_tlb_pages *pages, uint64_t deadline_ms, struct pf_tlb_size *out);
