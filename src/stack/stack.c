#include "stack/stack.h"

#include "os/process.h"
#include "os/vm.h"
#include "os/worker.h"
#include "pages/adopt.h"
#include "pages/fallback.h"
#include "pages/pages.h"
#include "pages/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHALLOW (256 * PF_KIB)
#define LEAST_ADOPTED (16 * PF_MIB)

/* Stacks are never on hugetlb, so a hugetlb size selects the next smaller THP size. That is not reported as a
 * fallback. */
static struct pf_backing choose(const struct pf_page_choice *choice)
{
    struct pf_page_choice thp = {choice->page_size, PF_SOURCE_THP};
    struct pf_candidates candidates;
    pf_candidates_for(&thp, &candidates);
    if (candidates.list[0].source == PF_SOURCE_BASE)
        pf_pages_check(PF_REGION_STACK, &thp);
    return candidates.list[0];
}

/* Makes the kernel read a path at `address`. That grows the stack as a load would, but fails with EFAULT
 * instead of SIGSEGV. The call is raw, since an interposer would read the path itself. */
static bool reach(uintptr_t address)
{
    return syscall(SYS_faccessat, AT_FDCWD, address, F_OK) == 0 || errno != EFAULT;
}

/* With strict overcommit the untouched extension is charged too, in every shell of a job, so it is capped. */
static size_t affordable(size_t depth)
{
    const size_t usual = 8 * PF_MIB;
    return depth > usual && pf_os_commit_is_strict() ? usual : depth;
}

/* A huge page must lie wholly inside a mapping, and the main stack's mapping ends at its deepest fault. So it
 * is first extended, without touching it. It must stay one mapping, which libc uses to find the stack's size.
 */
void pf_stack_fit_main(const struct pf_page_choice *choice)
{
    size_t page = pf_os_base_page_size();
    const char *last_string = (const char *)getauxval(AT_EXECFN);
    struct rlimit stack_limit, space_limit;
    if (!last_string || getrlimit(RLIMIT_STACK, &stack_limit) != 0 || getrlimit(RLIMIT_AS, &space_limit) != 0)
        return;
    uintptr_t top = pf_align_up((uintptr_t)last_string + strlen(last_string), page);
    size_t depth = affordable(pf_min(
        stack_limit.rlim_cur, space_limit.rlim_cur == RLIM_INFINITY ? PF_GIB : space_limit.rlim_cur / 64));
    uintptr_t shallow = (uintptr_t)__builtin_frame_address(0) - SHALLOW,
              bottom = pf_align_up(top - depth, page) + page;
    if (bottom >= shallow || !reach(shallow) || !reach(bottom))
        return;
    struct pf_range range = {
        .start = (char *)bottom, .size = top - bottom, .region = PF_REGION_STACK, .backing = choose(choice)};
    pf_vm_advise(range.start, range.size,
                 range.backing.source == PF_SOURCE_THP ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    pf_registry_add(&range);
}

static char *adopted_bottom;

/* The main stack's mapping grows downwards, and has unmapped addresses below it. */
static uint64_t follow_main(void)
{
    size_t huge = pf_page_sizes()->pmd;
    char *top = adopted_bottom;
    while (pf_vm_resident(adopted_bottom - huge) >= 0 && pf_vm_resident(adopted_bottom - huge / 2) >= 0)
        adopted_bottom -= huge;
    pf_adopt(PF_REGION_STACK, adopted_bottom, (size_t)(top - adopted_bottom), true);
    return 200 * PF_MS;
}

void pf_stack_adopt_main(void)
{
    static struct pf_task task = {.run = follow_main};
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur < LEAST_ADOPTED || !pf_adopts(PF_REGION_STACK))
        return;
    adopted_bottom = (char *)pf_align_down((uintptr_t)__builtin_frame_address(0), pf_page_sizes()->pmd);
    pf_worker_schedule(&task, 100 * PF_MS);
}

static pthread_key_t exit_key;
static bool has_exit_key;
static PF_THREAD_LOCAL struct pf_range own_stack;

static void thread_ends(void *value)
{
    (void)value;
    pf_usage_before_release();
    pf_adopt_release(own_stack.start, own_stack.size);
    pf_registry_remove(own_stack.start, own_stack.size);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
}

static bool find_own_stack(void **bottom, size_t *size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    pthread_attr_t attributes;
    if (!has_exit_key || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, bottom, size);
    pthread_attr_destroy(&attributes);
    return true;
}

/* The kernel keeps a thread's stack off huge pages unless it is advised, and nothing remaps one. */
void pf_stack_adopt_thread(void)
{
    void *bottom = NULL;
    size_t size = 0;
    struct pf_range range;
    /* The size comes first: pf_adopts may read sysfs, and so take a descriptor that the creator expects. */
    if (!find_own_stack(&bottom, &size) || size < LEAST_ADOPTED || !pf_adopts(PF_REGION_STACK) ||
        pf_registry_next_part(bottom, (char *)bottom + size, &range))
        return;
    own_stack = (struct pf_range){.start = bottom, .size = size};
    pf_adopt(PF_REGION_STACK, bottom, size - SHALLOW, false);
    pthread_setspecific(exit_key, &own_stack);
}

void pf_stack_fit_thread(const struct pf_page_choice *choice)
{
    void *bottom = NULL;
    size_t size = 0;
    if (!find_own_stack(&bottom, &size))
        return;

    /* A stack that the program allocated belongs to another region. */
    struct pf_range range;
    if (pf_registry_find(bottom, &range) && range.region != PF_REGION_STACK)
        return;
    range = (struct pf_range){.region = PF_REGION_STACK, .backing = choose(choice)};
    size_t page = range.backing.page_size;
    range.start = (char *)pf_align_up((uintptr_t)bottom, page);
    char *end = (char *)pf_align_down((uintptr_t)__builtin_frame_address(0) - SHALLOW, page);
    if (range.start >= end)
        return;
    range.size = (size_t)(end - range.start);
    pf_pages_advise(range.start, range.size, range.backing);

    size_t base = pf_os_base_page_size();
    own_stack = (struct pf_range){.region = PF_REGION_STACK, .backing = {base, PF_SOURCE_BASE}};
    own_stack.start = (char *)pf_align_up((uintptr_t)bottom, base);
    own_stack.size = pf_align_down((uintptr_t)bottom + size, base) - (uintptr_t)own_stack.start;
    pf_registry_add(&own_stack);
    pf_registry_add(&range);
    pthread_setspecific(exit_key, &own_stack);
}
