/* The hugetlb side of pages/pages.h and pages/renew.h. */
#pragma once

#include "pages/fallback.h"
#include "pages/registry.h"
#include "pages/request.h"

/* Maps all of `range` anywhere, and sets its start, or NULL. */
enum pf_cause pf_hugetlb_map_aligned(const struct pf_request *request, struct pf_range *range);

/* Maps as much of `range` as the pool gives, in whole multiples of the request's alignment, and sets its
 * size. */
enum pf_cause pf_hugetlb_map_some(const struct pf_request *request, struct pf_range *range);

/* Exchanges whole pages of the heap for new reservations, while the pool has some to spare. */
void pf_hugetlb_renew(char *start, char *end, size_t page_size);
