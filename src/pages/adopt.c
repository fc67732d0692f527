#include "pages/adopt.h"

#include "os/memlock.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/huge_table.h"
#include "pages/promotion.h"
#include "pages/usage.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_ARENA (256 * PF_KIB)
#define LARGEST_ARENA PF_MIB
#define STEADY_GROWTH (6 * PF_MIB)
#define ARENAS_AT_ONCE (16 * PF_MIB)

static struct {
    atomic_size_t growth; /* in arenas, lately. A program that unmaps them as it goes has none */
    /* Under the registry's lock. */
    size_t size;      /* of each; the first to grow steadily decides */
    char *next, *end; /* mapped, and not yet handed out */
} arenas;

static pid_t own_process;

void pf_adopt_start(void)
{
    own_process = getpid();
}

/* In the child of a raw clone, the locks may be held for good. Under a filter, any further system call may
 * kill. */
static bool may_act(void)
{
    return !pf_os_is_filtered() && !pf_huge_lock_held() && own_process == getpid();
}

/* What stays with the program loses our advice, or khugepaged would fill it up. */
static void forget(const char *first, const char *last, bool is_mapped)
{
    PF_EACH_PART (part, first, last) {
        if (!(pf_huge_hints(part.start) & PF_HINT_ADOPTED))
            continue;
        pf_promotion_forget(part.start, part.size);
        pf_registry_remove(part.start, part.size);
        if (is_mapped && !part.is_watched)
            pf_vm_advise(part.start, part.size, MADV_NOHUGEPAGE);
    }
}

/* libc will reuse or unmap the stacks of the threads that are gone, and tell nobody. */
void pf_adopt_after_fork_in_child(void)
{
    pf_adopt_start();
    if (!(pf_registry_regions() >> PF_REGION_STACK & 1) || !may_act())
        return;
    PF_EACH_RANGE (range) {
        if (range.region == PF_REGION_STACK && !range.is_watched)
            forget(range.start, pf_range_end(&range), true);
    }
}

bool pf_adopts(enum pf_region region)
{
    if (!pf_promotion_is_on_demand(region) || pf_os_future_is_locked() || !may_act())
        return false;
    int saved = errno;
    const struct pf_thp_size *thp = pf_os_find_thp(pf_page_sizes(), pf_page_sizes()->pmd);
    errno = saved;
    return thp && thp->mode == PF_THP_MADVISE;
}

void pf_adopt(enum pf_region region, char *start, size_t size, bool only_watch)
{
    size_t huge = pf_page_sizes()->pmd;
    char *first = (char *)pf_align_up((uintptr_t)start, huge),
         *last = (char *)pf_align_down((uintptr_t)start + size, huge);
    struct pf_range other, range = {.start = first,
                                    .size = (size_t)(last - first),
                                    .backing = {huge, PF_SOURCE_THP},
                                    .region = region,
                                    .is_watched = only_watch};
    if (first >= last)
        return;
    int saved = errno;
    pf_registry_lock();
    /* A raw system call may have unmapped what was there. */
    forget(first, last, false);
    if (!pf_registry_next_part(first, last, &other) && pf_registry_add(&range) == 0)
        pf_promotion_track(&range);
    pf_registry_unlock();
    errno = saved;
}

bool pf_adopt_release(char *start, size_t size)
{
    if (!pf_huge_any_hint(start, start + size, PF_HINT_ADOPTED) || !may_act())
        return false;
    int saved = errno;
    char *first = (char *)pf_align_down((uintptr_t)start, pf_huge_size),
         *last = (char *)pf_align_up((uintptr_t)start + size, pf_huge_size);
    pf_usage_before_release();
    forget(first, last, true);
    errno = saved;
    return true;
}

static bool is_plain(int protection, int flags)
{
    return protection == (PROT_READ | PROT_WRITE) && flags == (MAP_PRIVATE | MAP_ANONYMOUS);
}

static bool is_arena_size(size_t size)
{
    return size >= LEAST_ARENA && size <= LARGEST_ARENA && pf_is_power_of_two(size);
}

/* If the last ones were filled, so will the next be. Otherwise the worker waits to see that. */
static void map_more_arenas(void)
{
    size_t huge = pf_page_sizes()->pmd;
    char *start;
    if (huge > ARENAS_AT_ONCE / 4 || pf_os_address_limit() / 256 < ARENAS_AT_ONCE ||
        pf_os_commit_is_strict() || pf_vm_map_aligned(ARENAS_AT_ONCE, huge, MAP_PRIVATE, &start) != 0)
        return;
    bool were_filled = arenas.end && (pf_huge_hints(arenas.end - 3 * huge) &
                                      (PF_HINT_ADOPTED | PF_HINT_UNPROVEN)) == PF_HINT_ADOPTED;
    arenas.next = start;
    arenas.end = start + ARENAS_AT_ONCE;
    pf_adopt(PF_REGION_MMAP, start, ARENAS_AT_ONCE, false);
    if (were_filled)
        pf_promotion_expect(start, ARENAS_AT_ONCE / 2);
}

void *pf_adopt_arena(const void *address, size_t size, int protection, int flags)
{
    if (address || !is_arena_size(size) || !is_plain(protection, flags))
        return NULL;
    if (arenas.growth < 2 * STEADY_GROWTH)
        arenas.growth += size;
    if (arenas.growth < STEADY_GROWTH || !pf_adopts(PF_REGION_MMAP))
        return NULL;
    int saved = errno;
    char *arena = NULL;
    pf_registry_lock();
    arenas.size = arenas.size ? arenas.size : size;
    if (size == arenas.size && arenas.next == arenas.end)
        map_more_arenas();
    if (size == arenas.size && arenas.next < arenas.end) {
        arena = arenas.next;
        arenas.next += size;
    }
    pf_registry_unlock();
    errno = saved;
    return arena;
}

void pf_adopt_count_unmap(size_t size)
{
    size_t growth = arenas.growth;
    if (is_arena_size(size))
        arenas.growth = growth - pf_min(growth, 2 * size);
}

/* Watching costs time for each page, and the largest mappings are reservations that stay nearly empty. */
void pf_adopt_mapping(char *start, size_t size, int protection, int flags)
{
    if (size >= 4 * PF_MIB && size <= (flags & MAP_NORESERVE ? PF_GIB : 256 * PF_GIB) &&
        is_plain(protection, flags & ~(MAP_FIXED | MAP_NORESERVE | MAP_POPULATE)) &&
        pf_adopts(PF_REGION_MMAP))
        pf_adopt(PF_REGION_MMAP, start, size, true);
}
