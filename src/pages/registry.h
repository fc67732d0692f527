/* Every range of addresses that pagefit looks after, and what it asked the kernel to put there. */
#pragma once

#include "pages/candidates.h"

struct pf_range {
    char *start;
    size_t size;
    struct pf_backing backing;
    enum pf_region region;
    bool shared;     /* with other processes */
    bool is_watched; /* it gets no advice, only collapses */
    size_t slack;    /* bytes at the end that only round the size up to whole pages */
};

static inline char *pf_range_end(const struct pf_range *range)
{
    return (char *)((uintptr_t)range->start + range->size); /* the start may be NULL */
}

/* Private hugetlb memory. It is what fork and sub-page calls cannot be trusted with. */
static inline bool pf_range_is_private_hugetlb(const struct pf_range *range)
{
    return range->backing.source == PF_SOURCE_HUGETLB && !range->shared;
}

/* The one lock of the page layer. A thread may take it again, and each call below takes it. */
void pf_registry_lock(void);
void pf_registry_unlock(void);

/* Whether this thread holds it. If so on entry to pagefit, a signal has interrupted pagefit. */
bool pf_registry_held(void);

/* Records a range in place of whatever it overlaps. Returns 0 or -ENOMEM. */
int pf_registry_add(const struct pf_range *range);
void pf_registry_remove(const void *start, size_t size);

/* Copies the lowest range that ends above `address`. Returns false if there is none. */
bool pf_registry_next(const void *address, struct pf_range *out);

/* Copies the range that holds `address`. */
bool pf_registry_find(const void *address, struct pf_range *out);

/* Copies the part of the lowest range that lies between `start` and `end`. */
bool pf_registry_next_part(const void *start, const void *end, struct pf_range *out);

/* Loops over all ranges, or over their parts between two addresses. The body may change the registry. */
#define PF_EACH_RANGE(range)                                                                                 \
    for (struct pf_range range = {0}; pf_registry_next(pf_range_end(&(range)), &(range));)
#define PF_EACH_PART(part, from, to)                                                                         \
    for (struct pf_range part = {.start = (char *)(from)};                                                   \
         pf_registry_next_part(pf_range_end(&(part)), to, &(part));)

/* The lowest aligned address from `floor` up where `size` bytes overlap no range. */
char *pf_registry_gap(uintptr_t floor, size_t size, size_t alignment);

/* These take no lock. */
size_t pf_registry_count(void);
unsigned pf_registry_regions(void); /* a bit for each region that has ever had a range */
size_t pf_registry_bytes(struct pf_backing backing);
size_t pf_registry_source_bytes(enum pf_source source);
