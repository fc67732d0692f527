/* What a caller wants mapped. */
#pragma once

#include "base/region.h"

struct pf_request {
    enum pf_region region;
    struct pf_page_choice choice;
    size_t size;
    size_t alignment; /* of the start and the size, beyond what the pages need; or 0 */
    int node;         /* preferred, or -1 */
    int map_flags;    /* further mmap flags for ordinary pages */
    bool exact;       /* fail rather than fall back, and say nothing */
    bool must_fill;   /* pass over pages that are larger than `size` */
};
