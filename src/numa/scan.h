/* The order in which cells are examined, when each round may examine only some. It is pure. */
#pragma once

#include "base/placement.h"

/* Zero it before first use. */
struct pf_scan {
    size_t position;
    uint64_t laps; /* completed passes over all cells */
};

/* The next of `count` cells, of which there is at least one. A round takes `batch` of them. */
size_t pf_scan_next(struct pf_scan *scan, enum pf_scan_order order, size_t count, size_t batch);
