/* Takes pages from a hugetlb pool, such that touching them later cannot raise SIGBUS.
 *
 * A mapping reserves its pages, and they are then left for the program to touch first. But a reservation
 * knows nothing of cgroup limits, cpusets or MPOL_BIND. Where one of those could refuse a page, the pages
 * are faulted in at once, by a call that can fail. */
#pragma once

#include "pages/fallback.h"

/* This process takes no more than its share of each pool. */
void pf_hugetlb_share_among(unsigned local_rank, unsigned local_size);

/* Takes pages of this size from a file on a hugetlbfs mount from now on. Keeps a copy of `fd`. */
void pf_hugetlb_use_file(size_t page_size, int fd);

struct pf_hugetlb_request {
    char *start;  /* where, or NULL for anywhere; on return, where it is */
    size_t size;  /* whole pages; on return, how much was had */
    int node;     /* preferred, or -1 */
    bool partial; /* fewer pages are welcome */
    bool is_heap; /* so --place applies */
};

/* Maps private pages. Returns PF_CAUSE_NONE if it got them all. */
enum pf_cause pf_hugetlb_map(size_t page_size, struct pf_hugetlb_request *pool);

/* Makes a new mapping safe to touch. Stores how many of its first bytes are, and returns why not all. */
enum pf_cause pf_hugetlb_secure(char *start, size_t size, size_t page_size, size_t *secured);

/* Faults in all pages, now and from now on, since a thread is about to bind itself to some nodes. */
void pf_hugetlb_expect_binding(void);

/* Whether this process has asked that pool for pages. */
bool pf_hugetlb_was_tried(size_t page_size);

/* The flag bits that name a page size to mmap and shmget. */
int pf_hugetlb_size_flag(size_t page_size);
