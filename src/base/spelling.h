/* Name matching and "did you mean" suggestions. Nothing here allocates. */
#pragma once

#include "base/parse.h"

/* Whether `typed` equals `name`, ignoring case and treating - and _ as the same. */
bool pf_same_name(struct pf_slice typed, const char *name);

/* A search for the name closest to a mistyped one. Set `typed`, zero the rest, and pass in each known name.
 */
struct pf_guess {
    struct pf_slice typed;
    const char *best; /* NULL while no name is close enough */
    size_t distance;
};

void pf_guess_consider(struct pf_guess *guess, const char *name);
