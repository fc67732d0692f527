/* Finds the ends of a program's outer iterations among the ends of its parallel regions. It is pure.
 *
 * Whichever region one starts from, the time until it comes again is a whole number of iterations. So rounds
 * that all follow the same region see every phase of the iteration in its true proportion. */
#pragma once

#include "base/util.h"

/* All zeroes to begin with. */
struct pf_iterations {
    const void *anchor;
    uint64_t last_ms;    /* of the last round */
    uint64_t timeout_ms; /* after this, the anchor is taken to have left the loop */
};

/* `region` has ended. Returns whether a round is due; they are `period_ms` apart or more. */
bool pf_iterations_round_is_due(struct pf_iterations *iterations, const void *region, uint64_t now_ms,
                                uint64_t period_ms);
