/* Thousands of pages of one size, which take little memory and read as zeroes.
 *
 * Page i is used for one cache line only. Wherever the kernel allows, the pages are views of
 * a few physical ones, so that the very same lines can also be read through a few pages. */
#pragma once

#include "base/region.h"
#include "base/text.h"
#include "os/page_sizes.h"

enum { PF_TLB_MOST_PAGES = 16384 };

struct pf_tlb_pages {
    size_t page_size, line_size, count;
    char *at[PF_TLB_MOST_PAGES];
    char *reserved; /* one mapping that holds them all, or NULL if each is its own */
    size_t reserved_size;
    const char *proof; /* how the kernel confirmed their size */
};

/* So many pages in a row are views of the same physical one. */
static inline size_t pf_tlb_lines_per_page(const struct pf_tlb_pages *pages)
{
    return pages->page_size / pages->line_size;
}

struct pf_tlb_page_choice {
    size_t page_size;
    enum pf_source source;
    bool own_memory; /* for THP: no views of the kernel's page of zeroes */
    uint64_t deadline_ms;
};

/* Maps as many as the memory and half of the time allow. Returns false, with a clause added to `why`, if
 * there are none or the kernel does not confirm their size. */
bool pf_tlb_pages_map(const struct pf_page_sizes *sizes, struct pf_tlb_page_choice choice,
                      struct pf_tlb_pages *out, struct pf_text *why);

void pf_tlb_pages_unmap(struct pf_tlb_pages *pages);
