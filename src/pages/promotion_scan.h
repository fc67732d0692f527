/* The worker's part in promotion: it finds what has been filled, renews the credit ahead of each front, and
 * collapses dense pages. If it comes late, memory is filled on base pages meanwhile. */
#pragma once

#include <stdbool.h>

void pf_promotion_scan_soon(bool is_short_of_credit);
