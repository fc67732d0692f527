#include "numa/hot_ranges.h"

#include "os/smaps.h"
#include "os/vm.h"
#include "pages/registry.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { CAPACITY = 65536 };

/* Guarded by the page registry's lock, which fork also takes. */
static struct pf_extent *_Atomic ranges;
static size_t count;

static int find_backing(const void *start, struct pf_backing *out)
{
    const struct pf_page_sizes *sizes = pf_page_sizes();
    const struct pf_thp_size *thp = pf_os_find_thp(sizes, sizes->pmd);
    struct pf_mapping mapping = {0};
    int error = pf_registry_find(start, &(struct pf_range){0}) ? 0 : pf_os_mapping_at(start, &mapping);
    if (mapping.page_size > sizes->base)
        *out = (struct pf_backing){mapping.page_size, PF_SOURCE_HUGETLB};
    else if (mapping.pmd_bytes || (thp && thp->mode == PF_THP_ALWAYS && !sizes->thp_disabled))
        *out = (struct pf_backing){sizes->pmd, PF_SOURCE_THP};
    else
        *out = (struct pf_backing){sizes->base, PF_SOURCE_BASE};
    return error;
}

static size_t first_from(uintptr_t start)
{
    size_t at = count;
    while (at && ranges[at - 1].start >= start)
        at--;
    return at;
}

static int insert(struct pf_extent range)
{
    if (!ranges)
        ranges = pf_vm_map_table(CAPACITY * sizeof *ranges);
    if (!ranges || count == CAPACITY)
        return -ENOMEM;
    size_t at = first_from(range.start);
    if (at == count || ranges[at].start != range.start)
        memmove(&ranges[at + 1], &ranges[at], (count++ - at) * sizeof *ranges);
    ranges[at] = range;
    return 0;
}

int pf_hot_ranges_add(const void *start, size_t size)
{
    struct pf_extent range = {(uintptr_t)start, (uintptr_t)start + size, {0}};
    if (range.end < range.start || pf_vm_resident((void *)(range.end - 1)) < 0)
        return -EFAULT;
    int error = find_backing(start, &range.backing);
    pf_registry_lock();
    error = error ? error : insert(range);
    pf_registry_unlock();
    return error;
}

int pf_hot_ranges_remove(const void *start)
{
    pf_registry_lock();
    size_t at = first_from((uintptr_t)start);
    bool found = at < count && ranges[at].start == (uintptr_t)start;
    if (found)
        memmove(&ranges[at], &ranges[at + 1], (--count - at) * sizeof *ranges);
    pf_registry_unlock();
    return found ? 0 : -ENOENT;
}

bool pf_hot_ranges_in_use(void)
{
    return ranges;
}

void pf_hot_ranges_each(void (*visit)(struct pf_extent range, void *context), void *context)
{
    pf_registry_lock();
    for (size_t i = 0; i < count; i++)
        visit(ranges[i], context);
    pf_registry_unlock();
}
