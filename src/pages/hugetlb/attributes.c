#include "pages/hugetlb/attributes.h"

#include "os/vm.h"
#include "pages/keep.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* The low bits say how the protection differs from the usual. */
enum { PROTECTION = PROT_READ | PROT_WRITE | PROT_EXEC, USUAL = PROT_READ | PROT_WRITE };
enum { DONT_FORK = 8, WIPE_ON_FORK = 16, DONT_DUMP = 32 };

static const struct {
    unsigned flag;
    int on, off;
} advices[] = {{DONT_FORK, MADV_DONTFORK, MADV_DOFORK},
               {WIPE_ON_FORK, MADV_WIPEONFORK, MADV_KEEPONFORK},
               {DONT_DUMP, MADV_DONTDUMP, MADV_DODUMP}};

/* Sorted. Each one's flags hold up to the next. */
static struct mark {
    char *start;
    unsigned flags;
} * marks;
static size_t count, capacity;

static size_t first_above(const char *address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (marks[middle].start > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct stretch {
    char *start;
    size_t size;
    unsigned flags;
};

static struct stretch stretch_at(const char *start, const char *end)
{
    size_t next = first_above(start);
    if (next < count && marks[next].start < end)
        end = marks[next].start;
    return (struct stretch){(char *)start, (size_t)(end - start), next ? marks[next - 1].flags : 0};
}

#define EACH_STRETCH(each, from, to)                                                                         \
    for (struct stretch each = stretch_at(from, to); (each).size;                                            \
         (each) = stretch_at((each).start + (each).size, to))

static bool make_room(size_t extra)
{
    if (count + extra <= capacity)
        return true;
    size_t wanted = 2 * (count + extra) + 256;
    struct mark *larger = pf_vm_map_table(wanted * sizeof *marks);
    if (!larger)
        return false;
    if (marks) {
        memcpy(larger, marks, count * sizeof *marks);
        pf_vm_unmap(marks, capacity * sizeof *marks);
    }
    marks = larger;
    capacity = wanted;
    return true;
}

static size_t split_at(char *address)
{
    size_t at = first_above(address);
    if (at && marks[at - 1].start == address)
        return at - 1;
    memmove(&marks[at + 1], &marks[at], (count++ - at) * sizeof *marks);
    marks[at] = (struct mark){address, at ? marks[at - 1].flags : 0};
    return at;
}

static int change(const struct pf_range *part, unsigned mask, unsigned flags)
{
    if (!count && !flags)
        return 0;
    if (!make_room(2))
        return -ENOMEM;
    size_t first = split_at(part->start), last = split_at(pf_range_end(part)), to = first;
    for (size_t at = first; at <= last; at++) {
        if (at < last)
            marks[at].flags = (marks[at].flags & ~mask) | flags;
        if (marks[at].flags != (to ? marks[to - 1].flags : 0))
            marks[to++] = marks[at];
    }
    memmove(&marks[to], &marks[last + 1], (count - last - 1) * sizeof *marks);
    count -= last + 1 - to;
    return 0;
}

static bool is_hugetlb_heap(const struct pf_range *range)
{
    return pf_range_is_private_hugetlb(range) && range->region == PF_REGION_HEAP;
}

bool pf_attributes_needed(const void *start, size_t size)
{
    if (!pf_pages_heap_is_kept() || !pf_registry_source_bytes(PF_SOURCE_HUGETLB) ||
        size > UINTPTR_MAX - (uintptr_t)start)
        return false;
    PF_EACH_PART (part, start, (const char *)start + size) {
        if (is_hugetlb_heap(&part))
            return true;
    }
    return false;
}

bool pf_attributes_cover(int advice)
{
    for (size_t i = 0; i < PF_COUNT(advices); i++)
        if (advice == advices[i].on)
            return true;
    return false;
}

int pf_attributes_advise(const struct pf_range *part, int advice)
{
    int error = 0;
    pf_registry_lock();
    for (size_t i = 0; i < PF_COUNT(advices) && is_hugetlb_heap(part); i++)
        if (advice == advices[i].on || advice == advices[i].off)
            error = change(part, advices[i].flag, advice == advices[i].on ? advices[i].flag : 0);
    pf_registry_unlock();
    return error;
}

static int protection_of(unsigned flags)
{
    return (int)(flags & PROTECTION) ^ USUAL;
}

/* Moves an edge out to that of its huge page. Returns false if the rest of the page would then change. */
static bool widen(char **edge, bool up, int protection)
{
    struct pf_range range;
    if (!pf_registry_find(*edge, &range) || !is_hugetlb_heap(&range))
        return true;
    char *page = (char *)pf_align_down((uintptr_t)*edge, range.backing.page_size);
    if (page == *edge)
        return true;
    *edge = up ? page + range.backing.page_size : page;
    return protection_of(stretch_at(page, page + 1).flags) == protection;
}

int pf_attributes_protect(char *start, size_t size, int protection)
{
    char *end = start + size;
    int error = -EINVAL;
    pf_registry_lock();
    if (widen(&start, false, protection) && widen(&end, true, protection))
        error = make_room(2 * pf_registry_count()) ? pf_vm_protect(start, (size_t)(end - start), protection)
                                                   : -ENOMEM;
    PF_EACH_PART (part, start, end) {
        if (!error && is_hugetlb_heap(&part))
            change(&part, PROTECTION, (unsigned)(protection ^ USUAL) & PROTECTION);
    }
    pf_registry_unlock();
    return error;
}

static struct pf_range whole_pages(struct pf_range part)
{
    uintptr_t end = pf_align_up((uintptr_t)pf_range_end(&part), part.backing.page_size);
    part.start = (char *)pf_align_down((uintptr_t)part.start, part.backing.page_size);
    part.size = end - (uintptr_t)part.start;
    return part;
}

static void set_protection(const struct pf_range *part, bool usual)
{
    pf_registry_lock();
    EACH_STRETCH (each, part->start, pf_range_end(part)) {
        struct pf_range pages =
            whole_pages((struct pf_range){each.start, each.size, .backing = part->backing});
        if (each.flags & PROTECTION)
            pf_vm_protect(pages.start, pages.size, usual ? USUAL : protection_of(each.flags));
    }
    pf_registry_unlock();
}

void pf_attributes_lift(const struct pf_range *part)
{
    set_protection(part, true);
}

void pf_attributes_restore(const struct pf_range *part)
{
    set_protection(part, false);
}

bool pf_attributes_hide(const char *start, size_t size)
{
    bool hidden = true;
    pf_registry_lock();
    EACH_STRETCH (each, start, start + size)
        hidden &= (each.flags & (DONT_FORK | WIPE_ON_FORK)) != 0;
    pf_registry_unlock();
    return hidden;
}

void pf_attributes_reset(const struct pf_range *part)
{
    struct pf_range pages = whole_pages(*part);
    pf_registry_lock();
    pf_attributes_lift(part);
    change(&pages, PROTECTION, 0);
    change(part, ~0U, 0);
    pf_registry_unlock();
}

static void pass_on(struct stretch stretch, bool in_child)
{
    if (in_child && (stretch.flags & DONT_FORK)) {
        pf_vm_unmap(stretch.start, stretch.size);
        return;
    }
    if (in_child && (stretch.flags & WIPE_ON_FORK))
        pf_vm_advise(stretch.start, stretch.size, MADV_DONTNEED);
    for (size_t i = 0; i < PF_COUNT(advices); i++)
        if (stretch.flags & advices[i].flag)
            pf_vm_advise(stretch.start, stretch.size, advices[i].on);
    if (stretch.flags & PROTECTION)
        pf_vm_protect(stretch.start, stretch.size, protection_of(stretch.flags));
}

void pf_attributes_pass_on(const struct pf_range *part, bool in_child)
{
    pf_registry_lock();
    EACH_STRETCH (each, part->start, pf_range_end(part))
        pass_on(each, in_child);
    change(part, ~0U, 0);
    pf_registry_unlock();
}
