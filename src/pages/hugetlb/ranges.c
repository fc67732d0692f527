#include "pages/hugetlb/ranges.h"

#include "base/log.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/hugetlb/pool.h"
#include "pages/windows.h"

#include <sys/mman.h>

/* The kernel aligns hugetlb to its page size only. */
enum pf_cause pf_hugetlb_map_aligned(const struct pf_request *request, struct pf_range *range)
{
    struct pf_hugetlb_request pool = {.size = range->size, .node = request->node};
    pool.is_heap = request->region == PF_REGION_HEAP;
    /* The kernel might pick a slice with shared pages in it, which could then never take base pages. */
    if (pf_page_sizes()->sliced) {
        pool.start = pf_window_gap(0, range->size, pf_max(request->alignment, range->backing.page_size));
    } else if (request->alignment > range->backing.page_size) {
        if (pf_vm_map_aligned(range->size, request->alignment, MAP_PRIVATE | MAP_NORESERVE, &pool.start) != 0)
            return PF_CAUSE_REFUSED;
        pf_vm_unmap(pool.start, range->size);
    }
    enum pf_cause cause = pf_hugetlb_map(range->backing.page_size, &pool);
    range->start = cause ? NULL : pool.start;
    return cause;
}

enum pf_cause pf_hugetlb_map_some(const struct pf_request *request, struct pf_range *range)
{
    struct pf_hugetlb_request pool = {.start = range->start, .size = range->size, .node = request->node};
    pool.is_heap = request->region == PF_REGION_HEAP;
    pool.partial = !request->exact && !pf_page_sizes()->sliced;
    enum pf_cause cause = pf_hugetlb_map(range->backing.page_size, &pool);
    range->size = pf_align_down(pool.size, pf_max(request->alignment, 1));
    if (pool.size > range->size)
        pf_vm_unmap(pf_range_end(range), pool.size - range->size);
    return cause;
}

/* A failed exchange may have unmapped its target. */
static void repair(char *start, size_t size)
{
    struct pf_range ordinary = {
        .size = size, .region = PF_REGION_HEAP, .backing = {pf_os_base_page_size(), PF_SOURCE_BASE}};
    if (pf_vm_resident(start) >= 0)
        return;
    if (pf_vm_map(start, size, MAP_PRIVATE, -1, &ordinary.start) != 0)
        pf_die("the kernel unmapped a part of the heap and will not map it again");
    pf_registry_add(&ordinary);
}

/* MADV_DONTNEED would give up the reservation along with the page, and a later touch could get SIGBUS. */
void pf_hugetlb_renew(char *start, char *end, size_t page_size)
{
    if (pf_page_sizes()->sliced || !pf_os_kernel_at_least(5, 16))
        return;
    while (start < end) {
        struct pf_hugetlb_request pool = {.size = (size_t)(end - start), .node = -1, .partial = true};
        pf_hugetlb_map(page_size, &pool);
        if (!pool.size)
            return;
        pf_vm_announce(start, pool.size);
        /* Another thread may have put ordinary pages there meanwhile. */
        pf_registry_lock();
        struct pf_range now;
        bool done = pf_registry_next_part(start, start + pool.size, &now) &&
                    pf_range_is_private_hugetlb(&now) && now.size == pool.size &&
                    pf_vm_replace(pool.start, start, pool.size) == 0;
        if (!done) {
            pf_vm_unmap(pool.start, pool.size);
            repair(start, pool.size);
        }
        pf_registry_unlock();
        start = done ? start + pool.size : end;
    }
}
