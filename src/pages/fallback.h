/* Says once, with the fix, that a region did not get the pages it asked for. */
#pragma once

#include "pages/candidates.h"

/* Why a candidate was passed over. */
enum pf_cause {
    PF_CAUSE_NONE,
    PF_CAUSE_POOL,      /* too few free pages */
    PF_CAUSE_SHARE,     /* the rest belong to other ranks */
    PF_CAUSE_CGROUP,    /* a hugetlb limit */
    PF_CAUSE_NODES,     /* the free pages are on nodes that the job may not use */
    PF_CAUSE_MOUNT,     /* the hugetlbfs mount is full */
    PF_CAUSE_NO_MOUNT,  /* there is none for a named region */
    PF_CAUSE_FIT,       /* no aligned page lies within the region */
    PF_CAUSE_SLICE,     /* POWER's hash MMU cannot mix page sizes there */
    PF_CAUSE_THREADS,   /* other threads might write during a copy */
    PF_CAUSE_MREMAP,    /* the kernel cannot move hugetlb pages */
    PF_CAUSE_REFUSED,   /* some other call failed */
    PF_CAUSE_SHM_GROUP, /* the user may not make hugetlb segments */
    PF_CAUSE_SHMEM_THP, /* THP is off for shared memory */
};

/* One walk down the list of candidates. */
struct pf_fallback {
    enum pf_region region;
    struct pf_page_choice choice;
    size_t size;
    struct pf_candidates candidates;
    enum pf_cause cause; /* at the size that was wanted */
};

void pf_fallback_begin(struct pf_fallback *fallback, enum pf_region region,
                       const struct pf_page_choice *choice, size_t size);
void pf_fallback_skip(struct pf_fallback *fallback, struct pf_backing candidate, enum pf_cause cause);

/* Whether ending on `candidate` is a fallback. Under `auto`, a region too small for a page is none. */
bool pf_fallback_falls_short(const struct pf_fallback *fallback, struct pf_backing candidate);

/* Ends the walk on `candidate`, with a note if that falls short. Under --strict it then does not return. */
void pf_fallback_end(const struct pf_fallback *fallback, struct pf_backing candidate);

void pf_fallback_mark(enum pf_region region);
bool pf_fell_back(enum pf_region region);
