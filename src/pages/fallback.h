/* Says once, with the cure, that a region did not get the pages it asked for. */
#pragma once

#include "pages/candidates.h"

/* Why a candidate was passed over. */
enum pf_miss {
    PF_MISS_NONE,
    PF_MISS_POOL,      /* too few free pages */
    PF_MISS_SHARE,     /* the rest belong to other ranks */
    PF_MISS_CGROUP,    /* a hugetlb limit */
    PF_MISS_NODES,     /* the free pages are on nodes that the job may not use */
    PF_MISS_MOUNT,     /* the hugetlbfs mount is full */
    PF_MISS_NO_MOUNT,  /* there is none for a named region */
    PF_MISS_FIT,       /* no aligned page lies within the region */
    PF_MISS_SLICE,     /* POWER's hash MMU cannot mix page sizes there */
    PF_MISS_THREADS,   /* other threads might write during a copy */
    PF_MISS_MREMAP,    /* the kernel cannot move hugetlb pages */
    PF_MISS_REFUSED,   /* some other call failed */
    PF_MISS_SHM_GROUP, /* the user may not make hugetlb segments */
    PF_MISS_SHMEM_THP, /* THP is off for shared memory */
};

/* One walk down the list of candidates. */
struct pf_descent {
    enum pf_region region;
    struct pf_page_choice choice;
    size_t size;
    struct pf_candidates candidates;
    enum pf_miss miss; /* at the size that was wanted */
};

void pf_descent_begin(struct pf_descent *descent, enum pf_region region, const struct pf_page_choice *choice,
                      size_t size);
void pf_descent_miss(struct pf_descent *descent, struct pf_backing candidate, enum pf_miss miss);

/* Whether ending on `candidate` is a fallback. Under `auto`, a region too small for a page is none. */
bool pf_descent_falls_short(const struct pf_descent *descent, struct pf_backing candidate);

/* Ends the walk on `candidate`, with a note if that falls short. Under --strict it then does not return. */
void pf_descent_end(const struct pf_descent *descent, struct pf_backing candidate);

void pf_fallback_mark(enum pf_region region);
bool pf_fell_back(enum pf_region region);
