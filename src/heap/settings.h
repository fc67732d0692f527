/* What the runtime and the program can ask of the heap. */
#pragma once

#include "base/region.h"

struct pf_heap_settings {
    struct pf_page_choice choice;
    size_t reserve;           /* bytes to take from the hugetlb pool at once, and keep */
    unsigned cpus;            /* that the process may use */
    bool skips_initial_arena; /* even the first block is on the chosen pages */
    bool shrinks_at_free;     /* no free chunk is kept */
};

/* The reasons to keep the heap's pages. See pf_heap_keep. */
enum pf_keep_request { PF_KEEP_BY_OPTION = 1, PF_KEEP_NO_TRIM = 2, PF_KEEP_NO_MMAP = 4 };

/* Free memory goes back to the kernel once it has been unused for this long. */
enum { PF_HEAP_DECAY_MS = 3000 };
