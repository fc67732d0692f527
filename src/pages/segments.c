#include "pages/segments.h"

#include "os/smaps.h"
#include "os/vm.h"
#include "pages/hugetlb/pool.h"
#include "pages/pages.h"
#include "pages/usage.h"

#include <errno.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calls are raw, since libc's names are our own interposers. */
static enum pf_cause secure(int id, size_t size, size_t page_size)
{
    long start = syscall(SYS_shmat, id, NULL, 0);
    if (start == -1)
        return PF_CAUSE_REFUSED;
    size_t secured;
    enum pf_cause cause = pf_hugetlb_secure((char *)start, pf_align_up(size, page_size), page_size, &secured);
    syscall(SYS_shmdt, start);
    return cause;
}

/* Stores -1 in `id` unless it made the segment. A key that exists already is no cause. */
static enum pf_cause create(key_t key, size_t size, int flags, size_t page_size, int *id)
{
    *id = (int)syscall(SYS_shmget, key, size,
                       flags | IPC_CREAT | IPC_EXCL | SHM_HUGETLB | pf_hugetlb_size_flag(page_size));
    if (*id < 0)
        return errno == EEXIST   ? PF_CAUSE_NONE
               : errno == EPERM  ? PF_CAUSE_SHM_GROUP
               : errno == ENOMEM ? PF_CAUSE_POOL
                                 : PF_CAUSE_REFUSED;
    enum pf_cause cause = secure(*id, size, page_size);
    if (cause) {
        shmctl(*id, IPC_RMID, NULL);
        *id = -1;
    }
    return cause;
}

/* Another process could attach to a key before we found its pages unsafe, so a trial without a key comes
 * first. */
static enum pf_cause create_after_trial(key_t key, size_t size, int flags, size_t page_size, int *id)
{
    enum pf_cause cause = create(IPC_PRIVATE, size, flags, page_size, id);
    if (cause || key == IPC_PRIVATE)
        return cause;
    shmctl(*id, IPC_RMID, NULL);
    return create(key, size, flags, page_size, id);
}

static bool has_thp(struct pf_backing candidate)
{
    return candidate.source == PF_SOURCE_THP && candidate.page_size == pf_page_sizes()->pmd &&
           pf_page_sizes()->shmem_thp;
}

int pf_segment_create(const struct pf_page_choice *choice, key_t key, size_t size, int flags)
{
    bool is_new =
        key == IPC_PRIVATE || ((flags & IPC_CREAT) && syscall(SYS_shmget, key, 0L, 0) < 0 && errno == ENOENT);
    if (!is_new || (flags & (SHM_HUGETLB | SHM_NORESERVE)) || !pf_worth_large_pages(choice, size))
        return -1;
    struct pf_page_choice possible = *choice;
    if (possible.source == PF_SOURCE_AUTO &&
        !has_thp(
            (struct pf_backing){choice->page_size ? choice->page_size : pf_page_sizes()->pmd, PF_SOURCE_THP}))
        possible.source = PF_SOURCE_HUGETLB;
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, PF_REGION_SHM, &possible, size);
    int id = -1;
    const struct pf_backing *candidate = fallback.candidates.list;
    for (; candidate->source != PF_SOURCE_BASE; candidate++) {
        enum pf_cause cause = candidate->page_size > size ? PF_CAUSE_FIT
                              : candidate->source == PF_SOURCE_THP
                                  ? (has_thp(*candidate) ? PF_CAUSE_NONE : PF_CAUSE_SHMEM_THP)
                                  : create_after_trial(key, size, flags, candidate->page_size, &id);
        if (!cause)
            break;
        pf_fallback_skip(&fallback, *candidate, cause);
    }
    pf_fallback_end(&fallback, *candidate);
    return id;
}

void pf_segment_attached(const struct pf_page_choice *choice, int id, char *start)
{
    struct shmid_ds status;
    struct pf_mapping mapping;
    if (shmctl(id, IPC_STAT, &status) != 0 || !pf_worth_large_pages(choice, status.shm_segsz) ||
        pf_os_mapping_at(start, &mapping) != 0)
        return;
    const struct pf_page_sizes *sizes = pf_page_sizes();
    struct pf_range range = {
        .start = start, .size = mapping.end - (uintptr_t)start, .region = PF_REGION_SHM, .shared = true};
    struct pf_candidates candidates;
    pf_candidates_for(choice, &candidates);
    if (mapping.page_size > sizes->base) {
        range.backing = (struct pf_backing){mapping.page_size, PF_SOURCE_HUGETLB};
    } else {
        range.backing = pf_candidates_ordinary(&candidates);
        if (!has_thp(range.backing))
            range.backing = (struct pf_backing){sizes->base, PF_SOURCE_BASE};
        pf_pages_advise(start, range.size, range.backing);
    }
    pf_registry_add(&range);
}

void pf_segment_before_detach(const void *start)
{
    struct pf_range range;
    if (pf_registry_find(start, &range) && range.region == PF_REGION_SHM && range.start == start) {
        pf_usage_before_release();
        pf_registry_remove(range.start, range.size);
    }
}
