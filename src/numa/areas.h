/* The hot areas: what the program has registered, or else the large ranges of the heap and of static data. */
#pragma once

#include "numa/area.h"

/* Zero it before first use. */
struct pf_areas {
    size_t count, capacity;
    struct pf_area *of; /* by address */
    size_t cell_count;
};

#define PF_EACH_AREA(area, areas)                                                                            \
    for (struct pf_area *area = (areas)->of; (area) != (areas)->of + (areas)->count; (area)++) /* NOLINT */

/* Updates the areas to the current address space, keeping the counts of those that remain. Returns whether
 * anything changed. */
bool pf_areas_refresh(struct pf_areas *areas, int nodes);

/* The lowest area that ends above `address`, or NULL. */
struct pf_area *pf_areas_next(const struct pf_areas *areas, uintptr_t address);

/* The one that holds it, or NULL. */
struct pf_area *pf_areas_find(const struct pf_areas *areas, uintptr_t address);

void pf_areas_close(struct pf_areas *areas);
