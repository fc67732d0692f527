#include "pages/hugetlb/demote.h"

#include "base/log.h"
#include "base/text.h"
#include "os/file.h"
#include "os/process.h"
#include "os/spare_stack.h"
#include "os/vm.h"
#include "os/worker.h"
#include "pages/fallback.h"
#include "pages/hugetlb/freeze.h"
#include "pages/hugetlb/replacement.h"
#include "pages/keep.h"

#include <errno.h>
#include <signal.h>

bool pf_demote_needed(const void *start, size_t size)
{
    if (!pf_registry_source_bytes(PF_SOURCE_HUGETLB) || size > UINTPTR_MAX - (uintptr_t)start)
        return false;
    PF_EACH_PART (part, start, (const char *)start + size) {
        if (pf_range_is_private_hugetlb(&part))
            return true;
    }
    return false;
}

static bool overlaps(const struct pf_replacement *replacement, const char *start, const char *end)
{
    for (size_t i = 0; i < replacement->count; i++)
        if (end > replacement->items[i].range.start && start < pf_range_end(&replacement->items[i].range))
            return true;
    return false;
}

/* No device can have pinned a page that is not there, unless another thread is just about to. */
static bool is_kept(const struct pf_range *page)
{
    return page->region == PF_REGION_HEAP && pf_pages_heap_is_kept() &&
           (pf_vm_resident(page->start) != 0 || pf_program_threads() != 1);
}

/* Our own threads count too, since they write to the heap under locks that are not held here. */
static void exchange(void *planned)
{
    struct pf_replacement *replacement = planned;
    bool threads = pf_os_live_threads() != 1;
    if (threads)
        pf_freeze(replacement);
    pf_replacement_fill(replacement, false);
    pf_replacement_commit(replacement, false);
    if (threads)
        pf_thaw();
}

/* A thread can step off its stack for the copy, but not off its thread-local storage. */
static bool exchange_safely(struct pf_replacement *replacement)
{
    const char *frame = __builtin_frame_address(0), *storage = (const char *)&errno;
    if (overlaps(replacement, storage, storage + 1))
        return false;
    if (overlaps(replacement, frame - PF_STACK_MARGIN, frame + PF_STACK_MARGIN))
        return pf_on_spare_stack(exchange, replacement);
    exchange(replacement);
    return true;
}

void pf_demote(const char *start, size_t size, const char *call)
{
    int saved = errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct pf_replacement replacement;
    pf_registry_lock();
    bool done = pf_replacement_plan(&replacement, start, start + size, is_kept) == 0 && replacement.count &&
                exchange_safely(&replacement);
    pf_registry_unlock();
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    for (size_t i = 0; done && i < replacement.count; i++) {
        pf_vm_announce(replacement.items[i].range.start, replacement.items[i].range.size);
        pf_fallback_mark(replacement.items[i].range.region);
    }
    if (done)
        pf_note(
            PF_NOTE_FALLBACK, "demoted",
            "the program used %s on hugetlb memory, so the pages concerned (first %s) are ordinary memory "
            "now. --source thp has no such limit",
            call, pf_bytes_word(replacement.bytes).text);
    pf_replacement_end(&replacement);
    errno = saved;
}

/* A stack that libc made may merely lie next to such pages. */
static bool is_exposed(const char *frame)
{
    struct pf_range range;
    return pf_demote_needed(frame - PF_STACK_MARGIN, 2 * PF_STACK_MARGIN) &&
           pf_registry_find(frame, &range) && range.region != PF_REGION_STACK;
}

bool pf_demote_own_stack(void)
{
    const char *frame = __builtin_frame_address(0);
    if (!is_exposed(frame))
        return true;
    pf_demote(frame - PF_STACK_MARGIN, 2 * PF_STACK_MARGIN, "fork from a stack");
    return !is_exposed(frame);
}

void pf_demote_for_fork(void)
{
    char pinned[32];
    if (pf_os_read_field("/proc/thread-self/status", "VmPin", pinned, sizeof pinned) == 0 && *pinned != '0')
        return;
    pf_demote(NULL, UINTPTR_MAX, "fork, with threads and where ptrace is not allowed,");
}
