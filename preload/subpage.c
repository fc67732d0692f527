/* mprotect, madvise and the other calls that hugetlb refuses on part of a page. */
#include "subpage.h"

#include "base/log.h"
#include "heap/heap.h"
#include "next.h"
#include "numa/migration.h"
#include "os/vm.h"
#include "pages/hugetlb/attributes.h"
#include "pages/hugetlb/demote.h"
#include "pages/hugetlb/pool.h"
#include "pages/promotion.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

bool pf_subpage_concerns_us(const void *start, size_t size)
{
    return !pf_vm_in_call() && !pf_registry_held() && size && size <= PTRDIFF_MAX &&
           (uintptr_t)start % pf_os_base_page_size() == 0;
}

/* A block with a guard page is often a stack. It changes as a whole, now, since it cannot while a thread
 * runs on it. */
static void demote_block(char *start, size_t size, const char *call)
{
    const size_t largest_stack = 64 * PF_MIB;
    if (!pf_demote_needed(start, size))
        return;
    char *end = start + size;
    pf_heap_widen_to_block(&start, &end, largest_stack);
    pf_demote(start, (size_t)(end - start), call);
}

void pf_subpage_prepare(void *start, size_t size, const char *call)
{
    if (!pf_subpage_concerns_us(start, size))
        return;
    demote_block(start, size, call);
    pf_heap_mark_altered(start, size);
}

static bool is_kept_hugetlb(const void *start, size_t size)
{
    return pf_subpage_concerns_us(start, size) && pf_attributes_needed(start, size);
}

static int protect_kept(void *start, size_t size, int protection, int key)
{
    size = pf_align_up(size, pf_os_base_page_size());
    int error = key == -1 ? pf_attributes_protect(start, size, protection) : -EINVAL;
    if (error == -EINVAL)
        pf_note(PF_NOTE_WARNING, "kept-mprotect",
                "the program keeps its heap, so hugetlb pages in use there cannot be split, and its mprotect "
                "has failed. --source thp has no such limit");
    if (error)
        errno = -error;
    return error ? -1 : 0;
}

PF_EXPORT int mprotect(void *start, size_t size, int protection)
{
    pf_subpage_prepare(start, size, "mprotect");
    if (is_kept_hugetlb(start, size))
        return protect_kept(start, size, protection, -1);
    return PF_NEXT(mprotect)(start, size, protection);
}

PF_EXPORT int pkey_mprotect(void *start, size_t size, int protection, int key)
{
    pf_subpage_prepare(start, size, "pkey_mprotect");
    if (is_kept_hugetlb(start, size))
        return protect_kept(start, size, protection, key);
    return PF_NEXT(pkey_mprotect)(start, size, protection, key);
}

/* Advice that a program cannot tell was ignored. */
static bool is_hint(int advice)
{
    enum { COLD = 20, PAGEOUT = 21, POPULATE_READ = 22, POPULATE_WRITE = 23, COLLAPSE = 25 };
    static const int hints[] = {MADV_NORMAL,
                                MADV_RANDOM,
                                MADV_SEQUENTIAL,
                                MADV_WILLNEED,
                                MADV_FREE,
                                MADV_HUGEPAGE,
                                MADV_NOHUGEPAGE,
                                MADV_MERGEABLE,
                                MADV_UNMERGEABLE,
                                MADV_DOFORK,
                                MADV_DODUMP,
                                MADV_KEEPONFORK,
                                COLD,
                                PAGEOUT,
                                POPULATE_READ,
                                POPULATE_WRITE,
                                COLLAPSE};
    for (size_t i = 0; i < PF_COUNT(hints); i++)
        if (advice == hints[i])
            return true;
    return false;
}

static void zero_resident(const struct pf_range *part)
{
    size_t page = part->backing.page_size;
    pf_attributes_lift(part);
    for (char *at = part->start, *next; at < pf_range_end(part); at = next) {
        next = (char *)pf_min(pf_align_down((uintptr_t)at, page) + page, (uintptr_t)pf_range_end(part));
        if (pf_vm_resident(at) == 1)
            memset(at, 0, (size_t)(next - at));
    }
    pf_attributes_restore(part);
}

/* The kernel gets the stretches between the hugetlb parts. In those, MADV_DONTNEED means zeroes. */
static int advise_around_hugetlb(char *start, size_t size, int advice)
{
    char *end = start + pf_align_up(size, pf_os_base_page_size());
    int result = 0;
    PF_EACH_PART (part, start, end) {
        if (!pf_range_is_private_hugetlb(&part))
            continue;
        if (start < part.start)
            result |= PF_NEXT(madvise)(start, (size_t)(part.start - start), advice);
        if (advice == MADV_DONTNEED && part.region != PF_REGION_TEXT)
            zero_resident(&part);
        if (pf_attributes_advise(&part, advice) != 0) {
            errno = ENOMEM;
            result = -1;
        }
        start = pf_range_end(&part);
    }
    return start < end ? result | PF_NEXT(madvise)(start, (size_t)(end - start), advice) : result;
}

/* Dropping a copy of a file's pages would give zeroes, where the program expects the file again. */
static bool is_moved_text(const void *start)
{
    struct pf_range range;
    return (pf_registry_regions() >> PF_REGION_TEXT & 1) && pf_registry_find(start, &range) &&
           range.region == PF_REGION_TEXT && range.backing.source != PF_SOURCE_BASE;
}

static int advise_ordinary(char *start, size_t size, int advice)
{
    if (advice == MADV_HUGEPAGE && pf_promotion_accept_advice(start, size))
        return 0;
    if (advice == MADV_NOHUGEPAGE) {
        pf_heap_mark_altered(start, size);
        pf_promotion_refuse(start, size);
    }
    if (advice != MADV_DONTNEED && advice != MADV_FREE)
        return PF_NEXT(madvise)(start, size, advice);
    pf_promotion_discard(start, size);
    int result = PF_NEXT(madvise)(start, size, advice);
    pf_promotion_discard(start, size);
    return result;
}

PF_EXPORT int madvise(void *start, size_t size, int advice)
{
    if (!pf_subpage_concerns_us(start, size))
        return PF_NEXT(madvise)(start, size, advice);
    if (advice == MADV_DONTNEED && is_moved_text(start))
        return 0;
    if (pf_attributes_cover(advice) && pf_attributes_needed(start, size)) {
        pf_heap_mark_altered(start, size);
        return advise_around_hugetlb(start, size, advice);
    }
    if (advice != MADV_DONTNEED && !is_hint(advice))
        pf_subpage_prepare(start, size, "madvise");
    else if (pf_demote_needed(start, size))
        return advise_around_hugetlb(start, size, advice);
    return advise_ordinary(start, size, advice);
}

PF_EXPORT int posix_madvise(void *start, size_t size, int advice)
{
    bool ignored = advice >= POSIX_MADV_NORMAL && advice <= POSIX_MADV_DONTNEED &&
                   pf_subpage_concerns_us(start, size) && pf_demote_needed(start, size);
    return ignored ? 0 : PF_NEXT(posix_madvise)(start, size, advice);
}

PF_EXPORT int pthread_attr_setstack(pthread_attr_t *attributes, void *bottom, size_t size)
{
    demote_block(bottom, size, "a thread's stack");
    return PF_NEXT(pthread_attr_setstack)(attributes, bottom, size);
}

/* libnuma's two, which are bare system calls. It may have been loaded where RTLD_NEXT cannot see it. */
PF_EXPORT long mbind(void *start, unsigned long size, int mode, const unsigned long *nodes,
                     unsigned long max_node, unsigned flags);
PF_EXPORT long set_mempolicy(int mode, const unsigned long *nodes, unsigned long max_node);

long mbind(void *start, unsigned long size, int mode, const unsigned long *nodes, unsigned long max_node,
           unsigned flags)
{
    pf_subpage_prepare(start, size, "mbind");
    char *next = start, *end = next + pf_align_up(size, pf_os_base_page_size());
    if (!is_kept_hugetlb(start, size))
        return syscall(SYS_mbind, start, size, (long)mode, nodes, max_node, (unsigned long)flags);
    pf_note(PF_NOTE_WARNING, "kept-mbind",
            "the program keeps its heap, so hugetlb pages there stay on their nodes in spite of its mbind. "
            "--source thp has no such limit");
    long result = 0;
    PF_EACH_PART (part, next, end) {
        if (!pf_range_is_private_hugetlb(&part))
            continue;
        result |=
            syscall(SYS_mbind, next, part.start - next, (long)mode, nodes, max_node, (unsigned long)flags);
        next = pf_range_end(&part);
    }
    return result | syscall(SYS_mbind, next, end - next, (long)mode, nodes, max_node, (unsigned long)flags);
}

long set_mempolicy(int mode, const unsigned long *nodes, unsigned long max_node)
{
    if ((mode & 0xff) == MPOL_BIND) {
        pf_hugetlb_expect_binding();
        pf_migration_give_way();
    }
    return syscall(SYS_set_mempolicy, (long)mode, nodes, max_node);
}
