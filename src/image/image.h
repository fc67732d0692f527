/* Puts .bss, .data and text of the program and its libraries on large pages, with no relink. */
#pragma once

#include "base/region.h"

struct pf_image_settings {
    unsigned regions;                    /* a bit for each enum pf_region */
    const struct pf_page_choice *choice; /* for each region */
};

/* Remaps the segments of every loaded object that is not yet registered. It allocates nothing. Returns
 * whether it remapped text. */
bool pf_image_scan(const struct pf_image_settings *settings);

/* Forgets the objects that have been unloaded. */
void pf_image_prune(void);
