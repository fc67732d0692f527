/* What `pagefit tlb` finds out, as plain data. */
#pragma once

#include "base/region.h"
#include "cli/tlb/cpuid.h"
#include "cli/tlb/knees.h"
#include "os/page_sizes.h"

enum pf_tlb_pieces { PF_TLB_UNTOLD, PF_TLB_WHOLE, PF_TLB_SPLIT };

struct pf_tlb_size {
    size_t page_size;
    enum pf_source source;
    char unavailable[200]; /* why it was not measured, or "" */
    const char *proof;     /* how the kernel confirmed the page size */
    unsigned rounds;
    size_t point_count;
    struct pf_tlb_point points[PF_TLB_MAX_POINTS];
    struct pf_tlb_point pieces; /* of reading many base-size pieces of a few of these pages */
    enum pf_tlb_pieces held;    /* whether one entry covers such a page */
    struct pf_tlb_levels levels;
    unsigned cpuid_entries[PF_TLB_LEVELS]; /* entries; 0 where the CPU does not say */
};

struct pf_tlb {
    int cpu;
    struct pf_tlb_geometry geometry;
    size_t size_count;
    struct pf_tlb_size sizes[2 * PF_MAX_PAGE_SIZES + 1]; /* base pages first */
};

/* The bytes that one entry covers. */
static inline size_t pf_tlb_entry_bytes(const struct pf_tlb *tlb, const struct pf_tlb_size *size)
{
    return size->held == PF_TLB_SPLIT ? tlb->sizes[0].page_size : size->page_size;
}

void pf_tlb_print_text(const struct pf_tlb *tlb);
void pf_tlb_print_json(const struct pf_tlb *tlb);

/* The curves, on standard output. */
void pf_tlb_plot(const struct pf_tlb *tlb);

/* What the figures cannot show by themselves, a sentence at a time. */
void pf_tlb_each_note(const struct pf_tlb *tlb, void (*visit)(const char *note, void *context),
                      void *context);
