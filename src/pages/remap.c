#include "pages/remap.h"

#include "base/log.h"
#include "os/vm.h"
#include "pages/hugetlb/pool.h"
#include "pages/pages.h"
#include "pages/promotion.h"

#include <string.h>
#include <sys/mman.h>

static void fill(const struct pf_remap *remap, char *copy, const char *original, size_t size)
{
    if (remap->region == PF_REGION_BSS)
        pf_vm_copy_touched(copy, original, size);
    else
        memcpy(copy, original, size);
    if (remap->region == PF_REGION_TEXT)
        __builtin___clear_cache(copy, copy + size);
}

/* Fills `copy` and moves it into place in one step, so that code can run there throughout. `copy` is gone
 * afterwards, and the contents of the range are intact even if this fails. */
static enum pf_cause move_in(const struct pf_remap *remap, char *copy, char *start, size_t size)
{
    int protection = pf_region_protection(remap->region);
    fill(remap, copy, start, size);
    if (pf_vm_protect(copy, size, protection) == 0 && pf_vm_replace(copy, start, size) == 0)
        return PF_CAUSE_NONE;
    if (pf_vm_resident(start) < 0) {
        if (pf_vm_map(start, size, MAP_PRIVATE, -1, &start) != 0)
            pf_die("the kernel unmapped the program's %s and will not map it again",
                   pf_region_name(remap->region));
        fill(remap, start, copy, size);
        pf_vm_protect(start, size, protection);
    }
    pf_vm_unmap(copy, size);
    return PF_CAUSE_REFUSED;
}

static enum pf_cause onto_hugetlb(const struct pf_remap *remap, const struct pf_range *range)
{
    if (pf_page_sizes()->sliced)
        return PF_CAUSE_SLICE;
    if (!pf_os_kernel_at_least(5, 16))
        return PF_CAUSE_MREMAP;
    struct pf_hugetlb_request pool = {.size = range->size, .node = -1};
    enum pf_cause cause = pf_hugetlb_map(range->backing.page_size, &pool);
    return cause ? cause : move_in(remap, pool.start, range->start, range->size);
}

/* THP below the PMD size comes only in mappings too short for a PMD page. */
static enum pf_cause copy_onto_thp(const struct pf_remap *remap, const struct pf_range *range)
{
    size_t page = range->backing.page_size, pmd = pf_page_sizes()->pmd;
    for (size_t done = 0, piece; done < range->size; done += piece) {
        piece = page == pmd ? range->size : pf_min(pmd / 2, range->size - done);
        char *copy;
        if (pf_vm_map_aligned(piece, page, MAP_PRIVATE, &copy) != 0)
            return PF_CAUSE_REFUSED;
        pf_vm_advise(copy, piece, MADV_HUGEPAGE);
        if (move_in(remap, copy, range->start + done, piece))
            return PF_CAUSE_REFUSED;
    }
    return PF_CAUSE_NONE;
}

static enum pf_cause put_on(const struct pf_remap *remap, const struct pf_range *range)
{
    if (remap->region == PF_REGION_BSS && range->backing.source == PF_SOURCE_THP) {
        pf_pages_prepare(range);
        pf_promotion_catch_up(range->start, range->size);
        return PF_CAUSE_NONE;
    }
    if (!remap->alone && remap->region != PF_REGION_TEXT)
        return PF_CAUSE_THREADS;
    return range->backing.source == PF_SOURCE_HUGETLB ? onto_hugetlb(remap, range)
                                                      : copy_onto_thp(remap, range);
}

static enum pf_cause cover(const struct pf_remap *remap, struct pf_backing candidate, char *start, char *end,
                           struct pf_range *out)
{
    *out = (struct pf_range){.region = remap->region, .backing = candidate};
    out->start = (char *)pf_align_up((uintptr_t)start, candidate.page_size);
    end = (char *)pf_align_down((uintptr_t)end, candidate.page_size);
    if (out->start >= end)
        return PF_CAUSE_FIT;
    out->size = (size_t)(end - out->start);
    enum pf_cause cause = put_on(remap, out);
    if (!cause)
        pf_registry_add(out);
    return cause;
}

bool pf_remap(const struct pf_remap *remap)
{
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, remap->region, &remap->choice, (size_t)(remap->end - remap->start));
    const struct pf_backing *candidate = fallback.candidates.list,
                            *base = &candidate[fallback.candidates.count - 1];
    pf_registry_add(&(struct pf_range){
        .start = remap->start, .size = fallback.size, .region = remap->region, .backing = *base});
    if (fallback.candidates.wanted == base->page_size)
        pf_pages_advise(remap->start, fallback.size, *base);

    /* A region that holds no large page of any size has lost nothing. */
    bool could_have = candidate == base;
    struct pf_range middle = {0}, edge;
    for (enum pf_cause cause;
         candidate < base && (cause = cover(remap, *candidate, remap->start, remap->end, &middle));
         candidate++) {
        pf_fallback_skip(&fallback, *candidate, cause);
        could_have |= cause != PF_CAUSE_FIT;
    }
    if (could_have || candidate < base)
        pf_fallback_end(&fallback, *candidate);
    if (candidate == base)
        return false;

    char *low = middle.start, *high = pf_range_end(&middle);
    while (++candidate < base) {
        if (!cover(remap, *candidate, remap->start, low, &edge))
            low = edge.start;
        if (!cover(remap, *candidate, high, remap->end, &edge))
            high = pf_range_end(&edge);
    }
    return true;
}
