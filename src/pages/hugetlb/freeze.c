#include "pages/hugetlb/freeze.h"

#include "os/file.h"
#include "os/page_sizes.h"
#include "os/process.h"
#include "os/stop.h"
#include "os/vm.h"
#include "pages/pages.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Under the registry's lock. */
static enum { BY_USERFAULTFD, BY_STOP, BY_SIGNAL } held_by;
static int holder; /* the userfaultfd */
static unsigned long freezes_by_signal;

/* The actions that the handler has displaced, oldest first. A later one may pass a fault on to the handler,
 * which it took for the action before it. */
static struct sigaction displaced[8];
static unsigned displaced_count;

static PF_THREAD_LOCAL unsigned long retried_after;

/* Does what the kernel would have. The handler stays, unless the process is about to end. */
static void pass_on(const struct sigaction *action, int signal, siginfo_t *info, ucontext_t *context)
{
    bool sent = info->si_code <= 0;
    if (action->sa_handler == SIG_IGN && sent)
        return;
    if (action->sa_handler == SIG_IGN || action->sa_handler == SIG_DFL) {
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (sent)
            raise(signal);
        return;
    }
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action->sa_mask);
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&mask, signal);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(signal, info, context);
    else
        action->sa_handler(signal);
}

/* A thread's first fault since a freeze may be that freeze's, however late it comes, and is tried again. Any
 * other is the program's. si_errno, which SIGSEGV leaves at 0, counts how often it has been passed on. */
static void on_fault(int signal, siginfo_t *info, void *context)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    pf_registry_lock(); /* waits for the thaw */
    bool retry = info->si_code > 0 && retried_after != freezes_by_signal;
    if (retry) {
        retried_after = freezes_by_signal;
    } else if ((unsigned)info->si_errno < displaced_count) {
        struct sigaction *next = &displaced[displaced_count - 1 - (unsigned)info->si_errno++];
        action = *next;
        if ((unsigned)next->sa_flags & SA_RESETHAND)
            next->sa_handler = SIG_DFL;
    }
    pf_registry_unlock();
    if (!retry)
        pass_on(&action, signal, info, context);
}

static void hold_by_signal(const struct pf_replacement *replacement)
{
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART},
                     found;
    sigfillset(&ours.sa_mask);
    if (sigaction(SIGSEGV, &ours, &found) == 0 && found.sa_sigaction != on_fault) {
        if (displaced_count == PF_COUNT(displaced))
            memmove(displaced, displaced + 1, --displaced_count * sizeof *displaced);
        displaced[displaced_count++] = found;
    }
    freezes_by_signal++;
    for (const struct pf_replacement_item *item = replacement->items;
         item < replacement->items + replacement->count; item++)
        pf_vm_protect(item->range.start, item->range.size,
                      pf_region_protection(item->range.region) & ~PROT_WRITE);
}

#ifdef UFFD_FEATURE_WP_HUGETLBFS_SHMEM
static bool hold_range(int fd, const struct pf_range *range)
{
    struct uffdio_range pages = {(uintptr_t)range->start, range->size};
    return range->region == PF_REGION_TEXT ||
           (ioctl(fd, UFFDIO_REGISTER,
                  &(struct uffdio_register){.range = pages, .mode = UFFDIO_REGISTER_MODE_WP}) == 0 &&
            ioctl(fd, UFFDIO_WRITEPROTECT,
                  &(struct uffdio_writeprotect){pages, UFFDIO_WRITEPROTECT_MODE_WP}) == 0);
}

/* Returns the descriptor, or -1. Older kernels than 6.1 may leave an untouched page unprotected. Holding
 * system calls too takes a privilege. */
static int hold_in_kernel(const struct pf_replacement *replacement, bool calls_too)
{
    if (!pf_os_kernel_at_least(6, 1))
        return -1;
    int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | (calls_too ? 0 : UFFD_USER_MODE_ONLY));
    struct uffdio_api api = {.api = UFFD_API, .features = UFFD_FEATURE_WP_HUGETLBFS_SHMEM};
    bool held = fd >= 0 && ioctl(fd, UFFDIO_API, &api) == 0;
    for (size_t i = 0; held && i < replacement->count; i++)
        held = hold_range(fd, &replacement->items[i].range);
    if (!held && fd >= 0)
        pf_os_close(fd);
    return held ? fd : -1;
}
#else
static int hold_in_kernel(const struct pf_replacement *replacement, bool calls_too)
{
    (void)replacement;
    (void)calls_too;
    return -1;
}
#endif

static bool find_watched(const char *line, void *context)
{
    bool *found = context;
    *found = strncmp(line, "VmFlags:", 8) == 0 &&
             (strstr(line, " um ") || strstr(line, " uw ") || strstr(line, " ui "));
    return !*found;
}

/* Some MPI libraries learn of unmapped pages by userfaultfd. The commit then waits for one of their threads.
 */
static bool program_watches_memory(void)
{
    bool found = false;
    pf_os_each_line("/proc/thread-self/smaps", find_watched, &found);
    return found;
}

void pf_freeze(const struct pf_replacement *replacement)
{
    holder = hold_in_kernel(replacement, true);
    if (holder < 0 && !program_watches_memory() && pf_stop_others()) {
        held_by = BY_STOP;
        return;
    }
    if (holder < 0)
        holder = hold_in_kernel(replacement, false);
    held_by = holder < 0 ? BY_SIGNAL : BY_USERFAULTFD;
    if (holder < 0)
        hold_by_signal(replacement);
}

/* Closing the descriptor wakes the writers, which then find the new pages. The handler waits for the lock. */
void pf_thaw(void)
{
    if (held_by == BY_USERFAULTFD)
        pf_os_close(holder);
    else if (held_by == BY_STOP)
        pf_stop_end();
}
