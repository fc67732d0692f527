#include "pages/candidates.h"

#include "pages/registry.h"

#include <errno.h>
#include <stdatomic.h>

static size_t wanted_size(const struct pf_page_sizes *sizes, const struct pf_page_choice *choice)
{
    if (choice->page_size == PF_PAGES_BASE)
        return sizes->base;
    if (choice->page_size != PF_PAGES_AUTO)
        return pf_max(choice->page_size, sizes->base);
    const struct pf_thp_size *thp = pf_os_find_thp(sizes, sizes->pmd);
    bool thp_on = thp && thp->mode != PF_THP_NEVER && !sizes->thp_disabled;
    bool from_pool = choice->source == PF_SOURCE_HUGETLB || (choice->source == PF_SOURCE_AUTO && !thp_on);
    return from_pool && sizes->default_hugetlb ? sizes->default_hugetlb : sizes->pmd;
}

void pf_candidates_build(const struct pf_page_sizes *sizes, const struct pf_page_choice *choice,
                         struct pf_candidates *out)
{
    out->wanted = wanted_size(sizes, choice);
    out->count = 0;
    for (size_t size = out->wanted; size > sizes->base; size /= 2) {
        const struct pf_thp_size *thp = pf_os_find_thp(sizes, size);
        bool pool = choice->source != PF_SOURCE_THP && pf_os_has_hugetlb(sizes, size);
        bool pool_first = choice->source == PF_SOURCE_HUGETLB;
        bool thp_on = thp && thp->mode != PF_THP_NEVER && !sizes->thp_disabled;
        if (pool && (pool_first || !thp_on))
            out->list[out->count++] = (struct pf_backing){size, PF_SOURCE_HUGETLB};
        if (thp_on)
            out->list[out->count++] = (struct pf_backing){size, PF_SOURCE_THP};
    }
    out->list[out->count++] = (struct pf_backing){sizes->base, PF_SOURCE_BASE};
}

void pf_candidates_for(const struct pf_page_choice *choice, struct pf_candidates *out)
{
    pf_candidates_build(pf_page_sizes(), choice, out);
}

struct pf_backing pf_candidates_ordinary(const struct pf_candidates *candidates)
{
    const struct pf_backing *candidate = candidates->list;
    while (candidate->source == PF_SOURCE_HUGETLB)
        candidate++;
    return *candidate;
}

static struct pf_page_sizes machine;

const struct pf_page_sizes *pf_page_sizes(void)
{
    static atomic_bool known;
    if (!atomic_load_explicit(&known, memory_order_acquire)) {
        int saved = errno;
        pf_registry_lock();
        if (!atomic_load(&known))
            pf_os_page_sizes(&machine);
        atomic_store(&known, true);
        pf_registry_unlock();
        errno = saved;
    }
    return &machine;
}

void pf_page_sizes_set_default_hugetlb(size_t page_size)
{
    pf_page_sizes();
    machine.default_hugetlb = page_size;
}
