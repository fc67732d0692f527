#include "pages/pages.h"

#include "os/memlock.h"
#include "os/mempolicy.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/hugetlb/attributes.h"
#include "pages/hugetlb/ranges.h"
#include "pages/keep.h"
#include "pages/placement.h"
#include "pages/promotion.h"
#include "pages/usage.h"

#include <errno.h>
#include <sys/mman.h>

/* A process may have 65,530 mappings. Fences take no more than a quarter. */
enum { MAX_FENCES = 16384 };

/* No call picks a THP size: a fault takes the largest that fits in its mapping. So for a smaller size, a
 * harmless flag on every other stretch splits the range into mappings that hold no aligned PMD page. */
static void fence(char *start, size_t size, struct pf_backing backing)
{
    const struct pf_page_sizes *sizes = pf_page_sizes();
    const struct pf_thp_size *pmd = pf_os_find_thp(sizes, sizes->pmd);
    if (!pmd || pmd->mode == PF_THP_NEVER || (pf_registry_bytes(backing) + size) / pmd->size > MAX_FENCES)
        return;
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = pf_align_down((uintptr_t)start, 2 * pmd->size) + pmd->size / 2; at < end;
         at += 2 * pmd->size) {
        uintptr_t from = pf_max(at, (uintptr_t)start), to = pf_min(at + pmd->size, end);
        if (from < to)
            pf_vm_advise((void *)from, to - from, MADV_RANDOM);
    }
}

void pf_pages_advise(char *start, size_t size, struct pf_backing backing)
{
    if (backing.source == PF_SOURCE_THP && backing.page_size < pf_page_sizes()->pmd)
        fence(start, size, backing);
    pf_vm_advise(start, size, backing.source == PF_SOURCE_THP ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void pf_pages_prepare(const struct pf_range *range)
{
    if (!pf_promotion_track(range))
        pf_pages_advise(range->start, range->size, range->backing);
}

void pf_pages_drop(char *start, size_t size)
{
    pf_promotion_forget(start, size);
    pf_registry_remove(start, size);
    pf_vm_unmap(start, size);
}

bool pf_pages_discard(char *start, size_t size)
{
    pf_promotion_discard(start, size);
    bool done = pf_vm_discard(start, size) == 0;
    pf_promotion_discard(start, size);
    return done;
}

void pf_pages_rejoin(char *start, size_t size)
{
    pf_vm_advise(start, size, MADV_NORMAL);
}

static int map_ordinary(const struct pf_request *request, struct pf_range *range)
{
    /* Under mlockall the kernel fills a mapping as soon as it can be used, so advice and policy come first.
     */
    bool locks = pf_os_future_is_locked();
    int flags = MAP_PRIVATE | request->map_flags | (locks ? PF_MAP_CLOSED : 0);
    size_t alignment = pf_max(range->backing.page_size, request->alignment);
    int error = range->start ? pf_vm_map(range->start, range->size, flags, -1, &range->start)
                             : pf_vm_map_aligned(range->size, alignment, flags, &range->start);
    if (error)
        return error == -ENOMEM ? error : -EEXIST;
    pf_pages_prepare(range);
    if (request->node >= 0)
        pf_os_prefer_node(range->start, range->size, (unsigned)request->node);
    pf_placement_apply(range);
    if (locks && pf_vm_protect(range->start, range->size, PROT_READ | PROT_WRITE) != 0) {
        pf_pages_drop(range->start, range->size);
        return -ENOMEM;
    }
    return 0;
}

static int record(const struct pf_range *range)
{
    int error = pf_registry_add(range);
    if (error)
        pf_pages_drop(range->start, range->size);
    return error;
}

static bool too_large(size_t size)
{
    return size > (size_t)1 << 56;
}

int pf_pages_map(const struct pf_request *request, struct pf_range *out)
{
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, request->region, &request->choice, request->size);
    for (size_t i = 0; i < fallback.candidates.count && !too_large(request->size); i++) {
        struct pf_backing candidate = fallback.candidates.list[i];
        if (request->must_fill && candidate.page_size > request->size && candidate.source != PF_SOURCE_BASE) {
            pf_fallback_skip(&fallback, candidate, PF_CAUSE_FIT);
            continue;
        }
        if (request->exact && pf_fallback_falls_short(&fallback, candidate))
            break;
        size_t size = pf_align_up(request->size, pf_max(candidate.page_size, request->alignment));
        *out = (struct pf_range){.size = size, .region = request->region, .backing = candidate};
        if (candidate.source == PF_SOURCE_HUGETLB)
            pf_fallback_skip(&fallback, candidate, pf_hugetlb_map_aligned(request, out));
        else if (map_ordinary(request, out) != 0)
            break;
        if (out->start) {
            pf_fallback_end(&fallback, candidate);
            return record(out);
        }
    }
    return -ENOMEM;
}

int pf_pages_map_small(enum pf_region region, size_t size, size_t alignment, struct pf_range *out)
{
    *out = (struct pf_range){
        .size = size, .region = region, .backing = {pf_os_base_page_size(), PF_SOURCE_BASE}};
    int error = map_ordinary(&(struct pf_request){.alignment = alignment, .node = -1}, out);
    return error ? error : record(out);
}

bool pf_pages_available(struct pf_backing backing)
{
    struct pf_pool pool;
    return backing.source != PF_SOURCE_HUGETLB ||
           (pf_os_pool(backing.page_size, PF_ALL_NODES, &pool) == 0 && pf_pool_available(&pool));
}

void pf_pages_check(enum pf_region region, const struct pf_page_choice *choice)
{
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, region, choice, 1);
    const struct pf_backing *candidate = fallback.candidates.list;
    for (; !pf_pages_available(*candidate); candidate++)
        pf_fallback_skip(&fallback, *candidate, PF_CAUSE_POOL);
    pf_fallback_end(&fallback, *candidate);
}

/* Adds to the `*mapped` bytes at `start` what `candidate` can give. */
static int map_candidate_at(const struct pf_request *request, struct pf_fallback *fallback,
                            struct pf_backing candidate, char *start, size_t *mapped)
{
    struct pf_range range = {.start = start + *mapped, .region = request->region, .backing = candidate};
    uintptr_t end =
        pf_align_up((uintptr_t)start + request->size, pf_max(candidate.page_size, request->alignment));
    range.size = end - (uintptr_t)range.start;
    int error = 0;
    if (request->exact && pf_fallback_falls_short(fallback, candidate))
        return -ENOMEM;
    if (candidate.source != PF_SOURCE_HUGETLB) {
        error = map_ordinary(request, &range);
    } else if ((uintptr_t)range.start % candidate.page_size) {
        pf_fallback_skip(fallback, candidate, PF_CAUSE_POOL);
        return !*mapped && pf_pages_available(candidate) ? -EEXIST : 0;
    } else {
        enum pf_cause cause = pf_hugetlb_map_some(request, &range);
        pf_fallback_skip(fallback, candidate, cause);
        /* Other pages here would fix the slice to their size. */
        if (cause == PF_CAUSE_REFUSED || (cause && pf_page_sizes()->sliced))
            return -EEXIST;
    }
    if (error || !range.size || (error = record(&range)))
        return error;
    pf_fallback_end(fallback, candidate);
    *mapped += range.size;
    return 0;
}

int pf_pages_map_at(const struct pf_request *request, char *start, size_t *mapped)
{
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, request->region, &request->choice, request->size);
    int error = too_large(request->size) ? -ENOMEM : 0;
    *mapped = 0;
    for (size_t i = 0; !error && *mapped < request->size; i++)
        error = map_candidate_at(request, &fallback, fallback.candidates.list[i], start, mapped);
    if (error && *mapped)
        pf_pages_drop(start, *mapped);
    return error;
}

char *pf_pages_hint(unsigned window, const struct pf_request *request)
{
    struct pf_candidates candidates;
    pf_candidates_for(&request->choice, &candidates);
    size_t alignment = pf_max(candidates.list[0].page_size, request->alignment);
    /* A pool that has run dry would leave a gap up to its page size after each range. */
    if (alignment > request->alignment && candidates.count > 1 && !pf_pages_available(candidates.list[0]))
        alignment = pf_max(candidates.list[1].page_size, request->alignment);
    return pf_window_gap(window, pf_align_up(request->size, alignment), alignment);
}

void pf_pages_narrow(char **start, char **end)
{
    struct pf_range range;
    if (pf_registry_find(*start, &range))
        *start = (char *)pf_align_up((uintptr_t)*start, range.backing.page_size);
    if (pf_registry_find(*end - 1, &range))
        *end = (char *)pf_align_down((uintptr_t)*end, range.backing.page_size);
    if (*end < *start)
        *end = *start;
}

void pf_pages_unmap(char *start, size_t size)
{
    pf_usage_before_release();
    pf_promotion_forget(start, size);
    pf_registry_remove(start, size);
    if (pf_vm_release(start, size) != 0)
        pf_vm_discard(start, size);
}

static bool map_afresh(struct pf_range *part)
{
    if (pf_vm_map(part->start, part->size, MAP_PRIVATE | MAP_FIXED, -1, &part->start) != 0)
        return false;
    pf_pages_prepare(part);
    pf_placement_apply(part);
    return true;
}

bool pf_pages_reset(char *start, size_t size)
{
    size_t base = pf_os_base_page_size();
    PF_EACH_PART (part, pf_align_up((uintptr_t)start, base),
                  (void *)pf_align_down((uintptr_t)start + size, base)) {
        if (part.backing.source == PF_SOURCE_HUGETLB) {
            pf_attributes_reset(&part);
            continue;
        }
        if (pf_pages_heap_is_kept()) {
            if (pf_vm_protect(part.start, part.size, PROT_READ | PROT_WRITE) != 0)
                return false;
            continue;
        }
        pf_vm_announce(part.start, part.size);
        /* At the limit on mappings, one protection for all joins some, which makes room. */
        if (!map_afresh(&part) &&
            (pf_vm_protect(part.start, part.size, PROT_READ | PROT_WRITE) != 0 || !map_afresh(&part)))
            return false;
    }
    return true;
}

static bool is_one_plain_range(char *start, size_t size, struct pf_range *part)
{
    return pf_registry_next_part(start, start + size, part) && part->size == size &&
           (part->backing.source == PF_SOURCE_BASE ||
            (part->backing.source == PF_SOURCE_THP && part->backing.page_size == pf_page_sizes()->pmd &&
             part->backing.page_size <= size));
}

bool pf_pages_move(char *from, char *to, size_t size)
{
    struct pf_range source, target;
    /* The kernel unmaps `to` before it charges for the move, and may then refuse to map it again. */
    if (pf_os_commit_is_strict() || !is_one_plain_range(from, size, &source) ||
        !is_one_plain_range(to, size, &target))
        return false;
    if (source.backing.source != target.backing.source)
        return false;
    if (pf_vm_move_pages(from, to, size) == 0) {
        pf_promotion_move(from, to, size);
        return true;
    }
    if (pf_vm_resident(to) < 0)
        map_afresh(&target);
    return false;
}
