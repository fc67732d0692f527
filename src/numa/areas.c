#include "numa/areas.h"

#include "numa/hot_ranges.h"
#include "os/vm.h"
#include "pages/registry.h"

#include <string.h>

static bool same_backing(struct pf_backing a, struct pf_backing b)
{
    return a.page_size == b.page_size && a.source == b.source;
}

static bool same_extent(struct pf_extent a, struct pf_extent b)
{
    return a.start == b.start && a.end == b.end && same_backing(a.backing, b.backing);
}

static bool make_room(struct pf_areas *list)
{
    if (list->count < list->capacity)
        return true;
    struct pf_areas larger = {list->count, pf_max(4 * list->capacity, 32), NULL, 0};
    if (!(larger.of = pf_vm_map_table(larger.capacity * sizeof *larger.of)))
        return false;
    if (list->of)
        memcpy(larger.of, list->of, list->count * sizeof *list->of);
    pf_areas_close(list);
    *list = larger;
    return true;
}

/* Extents must arrive in address order. Two that share a page are merged, or they would move it back and
 * forth. */
static void append(struct pf_areas *list, struct pf_extent extent)
{
    size_t page =
        extent.backing.source == PF_SOURCE_HUGETLB ? extent.backing.page_size : pf_os_base_page_size();
    struct pf_extent *last = list->count ? &list->of[list->count - 1].extent : NULL;
    if (extent.start >= extent.end)
        return;
    extent.start = pf_max(pf_align_down(extent.start, page), last ? last->end : 0);
    extent.end = pf_align_up(extent.end, page);
    if (last && same_backing(last->backing, extent.backing) &&
        extent.start <= pf_align_up(last->end, extent.backing.page_size))
        last->end = pf_max(last->end, extent.end);
    else if (extent.start < extent.end && make_room(list))
        list->of[list->count++] = (struct pf_area){.extent = extent};
}

static struct pf_extent extent_of(const struct pf_range *range)
{
    return (struct pf_extent){(uintptr_t)range->start, (uintptr_t)pf_range_end(range), range->backing};
}

static void append_hot_range(struct pf_extent range, void *list)
{
    PF_EACH_PART (part, range.start, (void *)range.end) {
        append(list, (struct pf_extent){range.start, (uintptr_t)part.start, range.backing});
        append(list, extent_of(&part));
        range.start = (uintptr_t)pf_range_end(&part);
    }
    append(list, range);
}

static void list_extents(struct pf_areas *list)
{
    if (pf_hot_ranges_in_use()) {
        pf_hot_ranges_each(append_hot_range, list);
        return;
    }
    PF_EACH_RANGE (range) {
        bool is_data = range.region != PF_REGION_TEXT && range.region != PF_REGION_STACK;
        if (is_data && !range.shared && range.size >= 256 * PF_KIB)
            append(list, extent_of(&range));
    }
}

static bool fill(struct pf_area *area, const struct pf_areas *old, int nodes)
{
    struct pf_area *from = pf_areas_next(old, area->extent.start);
    if (from && same_extent(from->extent, area->extent)) {
        *area = *from;
        from->cells = NULL;
        return true;
    }
    if (!pf_area_open(area, area->extent, nodes))
        return false;
    for (; from && from < old->of + old->count && from->extent.start < area->extent.end; from++)
        pf_area_inherit(area, from);
    return true;
}

bool pf_areas_refresh(struct pf_areas *areas, int nodes)
{
    struct pf_areas list = {0};
    list_extents(&list);
    bool changed = list.count != areas->count;
    for (size_t i = 0; i < list.count && !changed; i++)
        changed = !same_extent(list.of[i].extent, areas->of[i].extent);
    if (!changed) {
        pf_areas_close(&list);
        return false;
    }
    size_t kept = 0;
    PF_EACH_AREA (area, &list) {
        if (fill(area, areas, nodes)) {
            list.cell_count += area->cell_count;
            list.of[kept++] = *area;
        }
    }
    list.count = kept;
    pf_areas_close(areas);
    *areas = list;
    return true;
}

struct pf_area *pf_areas_next(const struct pf_areas *areas, uintptr_t address)
{
    struct pf_area *low = areas->of;
    for (size_t left = areas->count; left > 1; left -= left / 2)
        low += low[left / 2 - 1].extent.end <= address ? left / 2 : 0;
    return areas->count && low->extent.end > address ? low : NULL;
}

struct pf_area *pf_areas_find(const struct pf_areas *areas, uintptr_t address)
{
    struct pf_area *area = pf_areas_next(areas, address);
    return area && area->extent.start <= address ? area : NULL;
}

void pf_areas_close(struct pf_areas *areas)
{
    for (size_t i = 0; i < areas->count; i++)
        pf_area_close(&areas->of[i]);
    if (areas->of)
        pf_vm_unmap(areas->of, areas->capacity * sizeof *areas->of);
    *areas = (struct pf_areas){0};
}
