/* When a huge page's worth of addresses gets a huge page. These are pure functions; docs/promotion.md has the
 * reasons. Counts are in base pages. */
#pragma once

#include "base/util.h"

enum pf_huge_mode {
    PF_HUGE_UNTRACKED,
    PF_HUGE_WITHHELD, /* it stays on base pages */
    PF_HUGE_GRANTED,  /* it may be huge, and what is not proven to be in use is paid for by credit */
    PF_HUGE_AS_PLAIN, /* it would be huge without pagefit too */
    PF_HUGE_EAGER,    /* the user asked for that */
};

struct pf_huge_page {
    uint8_t mode;
    uint8_t failures;                             /* of collapsing it */
    bool is_huge;                                 /* a collapse has said so */
    bool forked;                                  /* since then, so a child may share it */
    bool refused;                                 /* by the program's own advice */
    bool in_order;                                /* what is present is one stretch */
    uint16_t present;                             /* at the last look; the zero page and shared ones too */
    uint16_t own;                                 /* of those, this process's alone */
    uint16_t used;                                /* proven to have been touched */
    uint16_t unproven;                            /* the most that it may hold beyond those */
    uint32_t changed_ms, proved_ms, collapsed_ms; /* the last change, and the last attempts */
};

struct pf_credit {
    unsigned pages;            /* in a huge page */
    size_t debt, debt_limit;   /* the unproven parts of pages that are not dense */
    size_t waste, waste_limit; /* of all pages */
};

/* Dense pages are within the bound by themselves. */
static inline bool pf_huge_is_dense(const struct pf_huge_page *page, unsigned pages)
{
    return page->used >= pages - pages / 13;
}

static inline unsigned pf_huge_debt(const struct pf_huge_page *page, unsigned pages)
{
    return page->mode == PF_HUGE_GRANTED && pf_huge_is_dense(page, pages) ? 0 : page->unproven;
}

/* How many untouched huge pages the credit can pay for, if `tenths` of it may be in use. */
size_t pf_credit_left(const struct pf_credit *credit, unsigned tenths);

/* How many of a new block's `wanted` huge pages are granted before any is touched. */
size_t pf_credit_for_block(const struct pf_credit *credit, size_t wanted);

/* How many are granted ahead of one of `fronts` that advance, with a run of dense ones `behind` it. */
size_t pf_credit_window(const struct pf_credit *credit, size_t fronts, size_t behind, bool follows_unproven);

/* The steps of a page's life. */
void pf_huge_grant(struct pf_huge_page *page, unsigned pages);
void pf_huge_prove(struct pf_huge_page *page, unsigned used, unsigned pages, uint32_t now_ms);
void pf_huge_observe(struct pf_huge_page *page, unsigned present, unsigned own, uint32_t now_ms);
void pf_huge_discard_part(struct pf_huge_page *page, uint32_t now_ms);

/* Whether a look at it could change anything. */
bool pf_huge_is_open(const struct pf_huge_page *page, unsigned pages);
/* Whether a page with so much present is worth asking whose that is. `is_review` is set a few times a second.
 */
bool pf_huge_wants_owners(const struct pf_huge_page *page, unsigned present, unsigned pages, bool is_review,
                          uint32_t now_ms);
bool pf_huge_wants_proof(const struct pf_huge_page *page, unsigned pages, uint32_t now_ms);
/* A withheld page must then be granted first. */
bool pf_huge_wants_collapse(const struct pf_huge_page *page, const struct pf_credit *credit, uint32_t now_ms);
/* Whether its credit is better spent elsewhere, once that is short. */
bool pf_huge_is_stale(const struct pf_huge_page *page, uint32_t now_ms);
/* Whether the program seems to be filling memory in order just there. */
bool pf_huge_is_front(const struct pf_huge_page *page, unsigned pages, uint32_t now_ms);
