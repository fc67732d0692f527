/* Exchanges private hugetlb pages for ordinary memory at the same addresses, in three steps: plan, fill,
 * commit. The caller holds the registry's lock throughout. */
#pragma once

#include "pages/registry.h"

struct pf_swap {
    size_t count, capacity, bytes;
    struct pf_swap_item {
        struct pf_range range;
        struct pf_backing ordinary;
        char *copy; /* zeroed, and as large as the range */
    } * items;
};

/* Whether one huge page is to be left out. */
typedef bool pf_swap_filter(const struct pf_range *page);

/* Plans for the pages that overlap the addresses, and any that cannot be left behind. Returns 0, -ENOMEM, or
 * -EBUSY if one of the latter is to stay. */
int pf_swap_plan(struct pf_swap *swap, const char *start, const char *end, pf_swap_filter *stays);

/* Fills the copies. Nobody may write to the pages meanwhile. */
void pf_swap_fill(const struct pf_swap *swap, bool for_child);

/* Puts the copies in place, and updates the registry. */
void pf_swap_commit(struct pf_swap *swap, bool in_child);

/* Ends a swap. It drops the copies if they were not committed. */
void pf_swap_end(struct pf_swap *swap);
