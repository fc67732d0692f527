#include "pages/renew.h"

#include "base/log.h"
#include "os/vm.h"
#include "pages/hugetlb.h"
#include "pages/pages.h"
#include "pages/usage.h"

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
static void exchange(char *start, char *end, size_t page_size)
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

void pf_pages_renew(char *start, size_t size)
{
    pf_usage_before_release();
    PF_EACH_PART (part, start, start + size) {
        char *from = part.start, *to = pf_range_end(&part);
        pf_pages_narrow(&from, &to);
        if (part.backing.source == PF_SOURCE_HUGETLB)
            exchange(from, to, part.backing.page_size);
        else if (from < to)
            pf_pages_discard(from, (size_t)(to - from));
    }
}
