#include "pages/mappings.h"

#include "os/vm.h"
#include "pages/hugetlb/demote.h"
#include "pages/pages.h"
#include "pages/promotion.h"
#include "pages/usage.h"

#include <sys/mman.h>

static size_t whole_pages(size_t size)
{
    return pf_align_up(size, pf_os_base_page_size());
}

static bool is_plain(int flags)
{
    return (flags & ~(MAP_NORESERVE | MAP_POPULATE)) == (MAP_PRIVATE | MAP_ANONYMOUS);
}

/* Adopted mappings are not this file's. */
static bool has_mappings(void)
{
    return (pf_registry_regions() >> PF_REGION_MMAP & 1) && !pf_promotion_is_on_demand(PF_REGION_MMAP);
}

void *pf_mapping_make(const struct pf_page_choice *choice, void *address, size_t size, int protection,
                      int flags)
{
    if (address || !is_plain(flags) || !pf_worth_large_pages(choice, size))
        return NULL;
    struct pf_request request = {
        .region = PF_REGION_MMAP, .choice = *choice, .size = size, .node = -1, .must_fill = true};
    request.map_flags = flags & MAP_NORESERVE;
    /* Such a mapping is a reservation of addresses, most of which may never be used. */
    if (protection != (PROT_READ | PROT_WRITE) || (flags & MAP_NORESERVE)) {
        struct pf_candidates candidates;
        pf_candidates_for(choice, &candidates);
        request.choice =
            (struct pf_page_choice){pf_candidates_ordinary(&candidates).page_size, PF_SOURCE_THP};
    }
    struct pf_range range;
    if (pf_pages_map(&request, &range) != 0)
        return NULL;

    size_t excess = range.size - whole_pages(size);
    if (range.backing.source == PF_SOURCE_HUGETLB) {
        range.slack = excess;
        pf_registry_add(&range);
    } else if (excess) {
        pf_pages_drop(pf_range_end(&range) - excess, excess);
    }
    if (protection != (PROT_READ | PROT_WRITE) &&
        pf_vm_protect(range.start, whole_pages(size), protection) != 0) {
        pf_pages_unmap(range.start, whole_pages(size));
        return NULL;
    }
    if ((flags & MAP_POPULATE) && (protection & PROT_WRITE))
        for (size_t done = 0; done < size; done += range.backing.page_size)
            pf_vm_touch(range.start + done);
    return range.start;
}

void pf_mapping_after_fixed(char *start, size_t size, int flags)
{
    if (!has_mappings())
        return;
    PF_EACH_PART (part, start, start + whole_pages(size)) {
        if (part.region != PF_REGION_MMAP)
            continue;
        if (is_plain(flags & ~MAP_FIXED) && part.backing.source != PF_SOURCE_HUGETLB)
            pf_pages_prepare(&part);
        else
            pf_registry_remove(part.start, part.size);
    }
}

static bool in_use(void)
{
    return has_mappings() || pf_registry_source_bytes(PF_SOURCE_HUGETLB);
}

/* Whole pages of the program's own mapping can simply go. */
static bool can_unmap(const struct pf_range *part)
{
    return !pf_range_is_private_hugetlb(part) ||
           (part->region == PF_REGION_MMAP &&
            ((uintptr_t)part->start | part->size) % part->backing.page_size == 0);
}

size_t pf_mapping_before_unmap(char *start, size_t size)
{
    if (!in_use() || !size || (uintptr_t)start % pf_os_base_page_size() || size > PTRDIFF_MAX)
        return size;
    size = whole_pages(size);
    struct pf_range last;
    bool to_end =
        pf_registry_find(start + size - 1, &last) && start + size == pf_range_end(&last) - last.slack;
    size_t slack = to_end ? last.slack : 0;
    PF_EACH_PART (part, start, start + size + slack) {
        if (!can_unmap(&part)) {
            pf_demote(start, size, "munmap");
            slack = 0;
            break;
        }
    }
    PF_EACH_PART (part, start, start + size + slack) {
        if (part.region == PF_REGION_MMAP) {
            pf_usage_before_release();
            pf_promotion_forget(part.start, part.size);
            pf_registry_remove(part.start, part.size);
        }
    }
    return size + slack;
}

bool pf_mapping_before_remap(char *start, size_t size, struct pf_range *old)
{
    if (!in_use())
        return false;
    if (pf_demote_needed(start, size))
        pf_demote(start, size, "mremap");
    if (!pf_registry_next_part(start, start + whole_pages(size), old) || old->region != PF_REGION_MMAP)
        return false;
    pf_usage_before_release();
    pf_promotion_forget(old->start, old->size);
    pf_registry_remove(old->start, old->size);
    if (old->backing.source == PF_SOURCE_THP && old->backing.page_size < pf_page_sizes()->pmd)
        pf_pages_rejoin(old->start, old->size);
    return true;
}

void pf_mapping_after_remap(const struct pf_range *old, char *start, size_t size)
{
    struct pf_range range = *old;
    range.start = start;
    range.size = whole_pages(size);
    if (range.backing.source == PF_SOURCE_THP)
        pf_pages_prepare(&range);
    pf_registry_add(&range);
}
