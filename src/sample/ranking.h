/* Ranks the functions and data in a reservoir of samples by weight. This allocates. */
#pragma once

#include "sample/reservoir.h"

/* Fills in the table's counts and lists. Returns false if there is no memory. */
bool pf_rank_hits(const struct pf_reservoir *reservoir, struct pf_spot_table *out);
