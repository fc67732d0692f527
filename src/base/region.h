/* Memory regions and page sources, shared by the options, the page layer and the reports. */
#pragma once

#include "base/util.h"

enum pf_region {
    PF_REGION_HEAP,
    PF_REGION_BSS,
    PF_REGION_DATA,
    PF_REGION_TEXT,
    PF_REGION_STACK,
    PF_REGION_MMAP,
    PF_REGION_SHM,
    PF_REGION_API, /* from pagefit_alloc and pagefit_shared_open; --regions names those before it */
    PF_REGION_COUNT,
};

enum pf_source { PF_SOURCE_AUTO, PF_SOURCE_THP, PF_SOURCE_HUGETLB, PF_SOURCE_BASE };

/* Symbolic page sizes, resolved against the running kernel. */
#define PF_PAGES_AUTO ((size_t)0)
#define PF_PAGES_BASE ((size_t)1)

struct pf_page_choice {
    size_t page_size;      /* bytes, PF_PAGES_AUTO or PF_PAGES_BASE */
    enum pf_source source; /* never PF_SOURCE_BASE. Hugetlb on PF_PAGES_AUTO is the default pool. */
};

static inline bool pf_region_is_image(enum pf_region region)
{
    return region == PF_REGION_BSS || region == PF_REGION_DATA || region == PF_REGION_TEXT;
}

/* The names that options and reports use, such as "bss" and "thp". */
const char *pf_region_name(enum pf_region region);
const char *pf_source_name(enum pf_source source);
