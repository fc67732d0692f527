/* The kinds of page to try for a choice, best first. */
#pragma once

#include "base/region.h"
#include "os/page_sizes.h"

struct pf_backing {
    size_t page_size;
    enum pf_source source; /* never PF_SOURCE_AUTO */
};

/* The last candidate is always base pages. */
struct pf_candidates {
    size_t wanted; /* the choice's page size in bytes; 0 for auto on a kernel with no large pages */
    size_t count;
    struct pf_backing list[2 * PF_MAX_PAGE_SIZES + 1];
};

/* A pure function. Larger pages come first. At one size THP does, unless hugetlb was chosen. */
void pf_candidates_build(const struct pf_page_sizes *sizes, const struct pf_page_choice *choice,
                         struct pf_candidates *out);

/* The same for this machine. */
void pf_candidates_for(const struct pf_page_choice *choice, struct pf_candidates *out);

/* The first candidate that is not hugetlb, and so is always to be had. */
struct pf_backing pf_candidates_ordinary(const struct pf_candidates *candidates);

/* This machine's page sizes, read on first use. */
const struct pf_page_sizes *pf_page_sizes(void);

/* Makes `page_size` the one that a choice of hugetlb of no given size means. */
void pf_page_sizes_set_default_hugetlb(size_t page_size);
