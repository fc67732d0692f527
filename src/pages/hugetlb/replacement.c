#include "pages/hugetlb/replacement.h"

#include "base/log.h"
#include "os/smaps.h"
#include "os/vm.h"
#include "pages/hugetlb/attributes.h"
#include "pages/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static bool make_room(struct pf_replacement *replacement)
{
    if (replacement->count < replacement->capacity)
        return true;
    size_t capacity = 2 * replacement->capacity + 32;
    struct pf_replacement_item *larger = pf_vm_map_table(capacity * sizeof *larger);
    if (!larger)
        return false;
    if (replacement->items) {
        memcpy(larger, replacement->items, replacement->count * sizeof *larger);
        pf_vm_unmap(replacement->items, replacement->capacity * sizeof *larger);
    }
    replacement->items = larger;
    replacement->capacity = capacity;
    return true;
}

static int add_item(struct pf_replacement *replacement, const char *start, const char *end)
{
    struct pf_range range;
    if (!pf_registry_next_part(start, end, &range))
        return 0;
    if (!make_room(replacement))
        return -ENOMEM;
    struct pf_candidates candidates;
    size_t wanted = pf_min(range.backing.page_size, pf_page_sizes()->pmd);
    pf_candidates_for(&(struct pf_page_choice){wanted, PF_SOURCE_THP}, &candidates);
    struct pf_replacement_item item = {.range = range, .ordinary = candidates.list[0]};
    if (pf_vm_map_aligned(range.size, item.ordinary.page_size, MAP_PRIVATE | MAP_NORESERVE, &item.copy) != 0)
        return -ENOMEM;
    if (item.ordinary.source == PF_SOURCE_THP)
        pf_vm_advise(item.copy, range.size, MADV_HUGEPAGE);
    replacement->items[replacement->count++] = item;
    replacement->bytes += range.size;
    return 0;
}

static int add_range(struct pf_replacement *replacement, const struct pf_range *range, const char *start,
                     const char *end, pf_replacement_filter *stays)
{
    /* The program may mremap a mapping of its own, which works only while that is all of one kind. */
    if (range->region == PF_REGION_MMAP) {
        start = range->start;
        end = pf_range_end(range);
    }
    struct pf_range page = *range;
    page.size = range->backing.page_size;
    page.start = (char *)pf_align_down(pf_max((uintptr_t)start, (uintptr_t)range->start), page.size);
    const char *first = page.start;
    for (; page.start < end && page.start < pf_range_end(range); page.start += page.size) {
        if (!stays(&page))
            continue;
        int error = pf_page_sizes()->sliced ? -EBUSY : add_item(replacement, first, page.start);
        if (error)
            return error;
        first = pf_range_end(&page);
    }
    return add_item(replacement, first, page.start);
}

struct audit {
    uintptr_t reached, end;
};

static bool audit_mapping(const struct pf_mapping *mapping, void *context)
{
    struct audit *audit = context;
    PF_EACH_PART (part, audit->reached, (void *)mapping->end) {
        if (!pf_range_is_private_hugetlb(&part))
            continue;
        if (part.backing.page_size != mapping->page_size)
            pf_registry_remove(part.start, part.size);
        else if ((uintptr_t)part.start < mapping->start)
            pf_registry_remove(part.start, pf_min(part.size, mapping->start - (uintptr_t)part.start));
    }
    audit->reached = mapping->end;
    return audit->reached < audit->end;
}

/* A raw system call or the loader may have unmapped a range unseen. What lies there now is not ours to
 * replace, so the registry is first held against the kernel's account. */
static void forget_lost_ranges(const char *end)
{
    struct pf_range last;
    if (pf_registry_find(end - 1, &last))
        end = pf_range_end(&last);
    pf_os_each_mapping(audit_mapping, &(struct audit){.end = (uintptr_t)end});
}

int pf_replacement_plan(struct pf_replacement *replacement, const char *start, const char *end,
                        pf_replacement_filter *stays)
{
    /* A slice takes base pages only once all its hugetlb pages have gone. */
    if (pf_page_sizes()->sliced) {
        start = NULL;
        end = (const char *)UINTPTR_MAX;
    }
    forget_lost_ranges(end);
    *replacement = (struct pf_replacement){0};
    int error = 0;
    struct pf_range range;
    for (const char *at = start; !error && pf_registry_next(at, &range) && range.start < end;
         at = pf_range_end(&range))
        if (pf_range_is_private_hugetlb(&range))
            error = add_range(replacement, &range, start, end, stays);
    if (error)
        pf_replacement_end(replacement);
    return error;
}

void pf_replacement_fill(const struct pf_replacement *replacement, bool for_child)
{
    for (size_t i = 0; i < replacement->count; i++) {
        const struct pf_range *range = &replacement->items[i].range;
        char *copy = replacement->items[i].copy;
        size_t page = range->backing.page_size;
        pf_attributes_lift(range);
        for (size_t done = 0; done < range->size; done += page)
            if (pf_vm_resident(range->start + done) != 0 &&
                !(for_child && pf_attributes_hide(range->start + done, page)))
                memcpy(copy + done, range->start + done, page);
        pf_attributes_restore(range);
        if (range->region == PF_REGION_TEXT)
            __builtin___clear_cache(copy, copy + range->size);
    }
}

void pf_replacement_commit(struct pf_replacement *replacement, bool in_child)
{
    struct pf_replacement_item *end = replacement->items + replacement->count;
    for (struct pf_replacement_item *item = replacement->items; item < end && pf_page_sizes()->sliced; item++)
        pf_vm_unmap(item->range.start, item->range.size);
    for (struct pf_replacement_item *item = replacement->items; item < end; item++) {
        struct pf_range *range = &item->range;
        pf_vm_protect(item->copy, range->size, pf_region_protection(range->region));
        if (pf_vm_replace(item->copy, range->start, range->size) != 0)
            pf_die("the kernel would not put ordinary pages in place of hugetlb ones. Use --source thp");
        item->copy = NULL;
    }
    /* Only now may a table grow, since it could have been put where pages were missing. */
    for (struct pf_replacement_item *item = replacement->items; item < end; item++) {
        struct pf_range *range = &item->range;
        pf_registry_remove(range->start, range->size);
        range->size -= range->slack;
        if (range->slack)
            pf_vm_unmap(pf_range_end(range), range->slack);
        range->slack = 0;
        range->backing = item->ordinary;
        pf_registry_add(range);
        pf_attributes_pass_on(range, in_child);
    }
}

void pf_replacement_end(struct pf_replacement *replacement)
{
    for (size_t i = 0; i < replacement->count; i++)
        if (replacement->items[i].copy)
            pf_vm_unmap(replacement->items[i].copy, replacement->items[i].range.size);
    if (replacement->items)
        pf_vm_unmap(replacement->items, replacement->capacity * sizeof *replacement->items);
    *replacement = (struct pf_replacement){0};
}
