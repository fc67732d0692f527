#include "numa/vma_policies.h"

#include "numa/library.h"
#include "os/file.h"
#include "os/mempolicy.h"
#include "os/vmstat.h"
#include "pages/placement.h"

#include <stdlib.h>

bool pf_numa_balancing_applies(void)
{
    int policy = -1;
    return pf_os_numa_balancing() && pf_libnuma()->get_mempolicy(&policy, NULL, 0, NULL, 0) == 0 &&
           policy == MPOL_DEFAULT;
}

struct scan {
    struct pf_areas *areas;
    enum pf_balancing balancing;
};

static void mark_cells(struct pf_areas *areas, uintptr_t start, uintptr_t end)
{
    for (struct pf_area *area; (area = pf_areas_next(areas, start)) && area->extent.start < end;
         start = area->extent.end) {
        size_t last = pf_area_index(area, pf_min(end, area->extent.end) - 1);
        for (size_t index = pf_area_index(area, pf_max(start, area->extent.start)); index <= last; index++)
            area->cells[index].has_policy = true;
        if (area->extent.end >= end)
            break;
    }
}

/* The policy is set on a whole mapping, since splitting one could cut through a huge page. */
static bool scan_mapping(const char *line, void *context)
{
    const struct scan *scan = context;
    char *dash;
    uintptr_t start = strtoul(line, &dash, 16), end = *dash ? strtoul(dash + 1, NULL, 16) : start;
    const struct pf_area *area = pf_areas_next(scan->areas, start);
    int mode = MPOL_DEFAULT;
    if (!area || area->extent.start >= end ||
        pf_libnuma()->get_mempolicy(&mode, NULL, 0, (void *)start, MPOL_F_ADDR) != 0)
        return area;
    bool is_ours = mode & PF_POLICY_MARK && (mode & 0xff) != MPOL_BIND && !pf_placement_is_first_touch();
    if (mode == MPOL_DEFAULT && scan->balancing == PF_BALANCING_EXCLUDE &&
        area->extent.backing.source != PF_SOURCE_HUGETLB)
        pf_libnuma()->mbind((void *)start, end - start, MPOL_LOCAL, NULL, 0, 0);
    else if (mode == MPOL_LOCAL && scan->balancing == PF_BALANCING_RESTORE)
        pf_libnuma()->mbind((void *)start, end - start, MPOL_DEFAULT, NULL, 0, 0);
    else if (mode != MPOL_DEFAULT && mode != MPOL_LOCAL && !is_ours)
        mark_cells(scan->areas, start, end);
    return true;
}

void pf_vma_policies_scan(struct pf_areas *areas, enum pf_balancing balancing)
{
    PF_EACH_AREA (area, areas) {
        for (size_t index = 0; index < area->cell_count; index++)
            area->cells[index].has_policy = false;
    }
    pf_os_each_line("/proc/thread-self/maps", scan_mapping, &(struct scan){areas, balancing});
}
