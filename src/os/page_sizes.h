/* The page sizes and hugetlb pools of the running kernel. Nothing here allocates. */
#pragma once

#include "base/util.h"

#define PF_THP_FOLDER "/sys/kernel/mm/transparent_hugepage"

enum { PF_MAX_PAGE_SIZES = 16, PF_ALL_NODES = -1 };

enum pf_thp_mode { PF_THP_NEVER, PF_THP_MADVISE, PF_THP_ALWAYS };

struct pf_thp_size {
    size_t size;
    enum pf_thp_mode mode; /* with "inherit" resolved */
    bool has_own_switch;   /* it has a directory hugepages-<size>kB (Linux 6.8) */
};

/* Both lists run from the largest size to the smallest. */
struct pf_page_sizes {
    size_t base;
    size_t pmd;             /* the only THP size that smaps counts; 0 without THP */
    size_t default_hugetlb; /* 0 without hugetlb */
    bool thp_disabled;      /* for this process, by prctl */
    bool shmem_thp;         /* advised shared memory gets PMD-size THP */
    bool sliced;            /* POWER's hash MMU: a page size belongs to a whole slice of addresses */
    size_t thp_count, hugetlb_count;
    struct pf_thp_size thp[PF_MAX_PAGE_SIZES];
    size_t hugetlb[PF_MAX_PAGE_SIZES];
};

size_t pf_os_base_page_size(void);
/* Reads the sizes and THP modes from /sys and /proc. */
void pf_os_page_sizes(struct pf_page_sizes *out);

/* NULL if the kernel has no THP of this size, switched on or not. */
const struct pf_thp_size *pf_os_find_thp(const struct pf_page_sizes *sizes, size_t size);
bool pf_os_has_hugetlb(const struct pf_page_sizes *sizes, size_t size);

/* In pages. `free` includes `reserved`. A single node has no `reserved` or `overcommit`. */
struct pf_pool {
    uint64_t total, free, reserved, surplus, overcommit;
};

/* Reads the hugetlb pool of one node, or of PF_ALL_NODES. Returns 0 or -errno. */
int pf_os_pool(size_t page_size, int node, struct pf_pool *out);

/* The sysfs folder of that pool. */
void pf_os_pool_folder(size_t page_size, int node, char *buffer, size_t capacity);

/* The free pages that no mapping has reserved. */
static inline uint64_t pf_pool_unreserved(const struct pf_pool *pages)
{
    return pages->free - pf_min(pages->reserved, pages->free);
}

/* How many pages a new mapping could reserve now: the unreserved ones, and surplus pages that the kernel may
 * add. */
uint64_t pf_pool_available(const struct pf_pool *pool);

/* Whether the running kernel is at least major.minor. */
bool pf_os_kernel_at_least(unsigned major, unsigned minor);
