/* Exchanges private hugetlb pages for ordinary memory at the same addresses, in three steps: plan, fill,
 * commit. The caller holds the registry's lock throughout. */
#pragma once

#include "pages/registry.h"

struct pf_replacement {
    size_t count, capacity, bytes;
    struct pf_replacement_item {
        struct pf_range range;
        struct pf_backing ordinary;
        char *copy; /* zeroed, and as large as the range */
    } * items;
};

/* Whether one huge page is to be left out. */
typedef bool pf_replacement_filter(const struct pf_range *page);

/* Plans for the pages that overlap the addresses, and any that cannot be left behind. Returns 0, -ENOMEM, or
 * -EBUSY if one of the latter is to stay. */
int pf_replacement_plan(struct pf_replacement *replacement, const char *start, const char *end,
                        pf_replacement_filter *stays);

/* Fills the copies. Nobody may write to the pages meanwhile. */
void pf_replacement_fill(const struct pf_replacement *replacement, bool for_child);

/* Puts the copies in place, and updates the registry. */
void pf_replacement_commit(struct pf_replacement *replacement, bool in_child);

/* Ends a replacement. It drops the copies if they were not committed. */
void pf_replacement_end(struct pf_replacement *replacement);
