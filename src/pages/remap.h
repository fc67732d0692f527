/* Puts memory that the loader mapped on large pages, where it is. */
#pragma once

#include "pages/registry.h"

struct pf_remap {
    enum pf_region region; /* .bss, .data or text */
    struct pf_page_choice choice;
    char *start, *end; /* whole base pages */
    bool alone;        /* no other thread can write there */
};

/* The aligned interior goes on the best pages, and the edges on the next best. All of it is registered.
 * Returns whether any of it is now on large pages. */
bool pf_remap(const struct pf_remap *remap);
