/* The ranges that the program has registered as hot. */
#pragma once

#include "numa/area.h"

/* Returns 0, -EFAULT if an end of it is not mapped, or -ENOMEM. Registering a start again changes its size.
 */
int pf_hot_ranges_add(const void *start, size_t size);

/* Returns 0, or -ENOENT if no range starts there. */
int pf_hot_ranges_remove(const void *start);

/* Whether any has ever been added. */
bool pf_hot_ranges_in_use(void);

/* Visits each, by their starts. Its backing holds only where the page registry does not know better. */
void pf_hot_ranges_each(void (*visit)(struct pf_extent range, void *context), void *context);
