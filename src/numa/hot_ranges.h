/* The ranges that the program has registered for migration. */
#pragma once

#include "numa/area.h"

/* Returns 0, -EFAULT if an end of it is not mapped, or -ENOMEM. Registering a start again changes its size.
 */
int pf_hot_ranges_add(const void *start, size_t size);

/* Returns 0, or -ENOENT if no range starts there. */
int pf_hot_ranges_remove(const void *start);

/* Whether any has ever been added. */
bool pf_hot_ranges_in_use(void);

/* Visits the ranges in address order. The page registry's backing, where it has one, overrides a range's. */
void pf_hot_ranges_each(void (*visit)(struct pf_extent range, void *context), void *context);
