/* Detects the ends of a program's outer iterations from the ends of its parallel regions. It is pure. The
 * time between two ends of the same region, the anchor, is a whole number of iterations. So rounds that all
 * follow the anchor sample every phase of the iteration in its true proportion. */
#pragma once

#include "base/util.h"

/* Zero it before first use. */
struct pf_iterations {
    const void *anchor;
    uint64_t last_ms;    /* of the last round */
    uint64_t timeout_ms; /* if the anchor does not recur within this time, another region replaces it */
};

/* Called when `region` has ended. Returns whether a round is due; rounds are at least `period_ms` apart. */
bool pf_iterations_round_is_due(struct pf_iterations *iterations, const void *region, uint64_t now_ms,
                                uint64_t period_ms);
