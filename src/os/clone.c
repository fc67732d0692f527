#include "os/clone.h"

#include "os/file.h"
#include "os/process.h"
#include "os/vm.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE (256 * PF_KIB)
/* An upper bound on the size of libc's thread descriptor, of its TLS and of ours. */
#define MARGIN (64 * PF_KIB)

/* The offset from the thread pointer, and the size, of the ABI's thread control block, which holds the stack
 * canary. */
#if defined __x86_64__
enum { HEADER_OFFSET = 0, HEADER_SIZE = 0x38 };
#define READ_THREAD_POINTER "mov %%fs:0, %0"
#elif defined __aarch64__
enum { HEADER_OFFSET = 0, HEADER_SIZE = 0x10 };
#define READ_THREAD_POINTER "mrs %0, tpidr_el0"
#else
enum { HEADER_OFFSET = -0x7080, HEADER_SIZE = 0x80 };
#define READ_THREAD_POINTER "mr %0, 13"
#endif

static atomic_bool forbidden;
static PF_THREAD_LOCAL char own_storage;

void pf_clone_forbid(void)
{
    forbidden = true;
}

bool pf_clone_is_forbidden(void)
{
    return forbidden;
}

/* Maps a stack, and above it TLS with the caller's layout. Returns the new thread pointer, or NULL. */
static char *prepare_memory(struct pf_clone *task)
{
    uintptr_t pointer;
    __asm__(READ_THREAD_POINTER : "=r"(pointer));
    uintptr_t libcs = (uintptr_t)&errno, ours = (uintptr_t)&own_storage;
    size_t below = pf_align_up(pointer - pf_min(pointer, pf_min(libcs, ours)) + MARGIN, MARGIN);
    size_t above = pf_max(pointer, pf_max(libcs, ours)) - pointer + MARGIN;
    /* Clear the pointer first, so that a concurrent fork does not inherit an address that has been unmapped.
     */
    char *old = __atomic_exchange_n(&task->memory, NULL, __ATOMIC_SEQ_CST);
    if (old)
        pf_vm_unmap(old, STACK_SIZE + below + above);
    if (!(task->memory = pf_vm_map_table(STACK_SIZE + below + above)))
        return NULL;
    char *copy = task->memory + STACK_SIZE + below;
    memcpy(copy + HEADER_OFFSET, (const char *)pointer + HEADER_OFFSET, HEADER_SIZE);
#ifdef __x86_64__
    ((void **)copy)[0] = ((void **)copy)[2] = copy;
#endif
    return copy;
}

/* libc's calls would leave out the two signals that it keeps for itself. */
static uint64_t set_signal_mask(uint64_t mask)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
    return before;
}

static int clone_with_signals_blocked(int (*routine)(void *), char *stack, int flags, void *argument,
                                      char *storage, atomic_int *tid)
{
    uint64_t mask = set_signal_mask(UINT64_MAX);
    int result = clone(routine, stack + STACK_SIZE, CLONE_VM | flags, argument, tid, storage, tid);
    result = result < 0 ? -errno : result;
    set_signal_mask(mask);
    return result;
}

int pf_clone_start(struct pf_clone *task, int (*routine)(void *), bool as_process)
{
    char *storage = forbidden ? NULL : prepare_memory(task);
    if (!storage)
        return forbidden ? -EPERM : -ENOMEM;
    int flags = CLONE_FS | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID |
                (as_process ? CLONE_UNTRACED : CLONE_THREAD | CLONE_SIGHAND);
    task->is_process = as_process;
    task->last_tid = clone_with_signals_blocked(routine, task->memory, flags, NULL, storage, &task->tid);
    return task->last_tid < 0 ? task->last_tid : 0;
}

static void reap(int pid)
{
    while (syscall(SYS_wait4, pid, NULL, __WCLONE, NULL) < 0 && errno == EINTR)
        continue;
}

void pf_clone_join(struct pf_clone *task)
{
    for (int tid; (tid = task->tid);)
        syscall(SYS_futex, &task->tid, FUTEX_WAIT, tid, NULL, NULL, 0);
    if (task->is_process) {
        reap(task->last_tid);
        return;
    }
    for (unsigned turn = 0; syscall(SYS_tgkill, getpid(), task->last_tid, 0) == 0; turn++)
        pf_os_yield(turn);
    /* sigpending takes the sighand lock, so it returns only after the kernel has unlinked the thread. */
    sigpending(&(sigset_t){0});
}

int pf_clone_run(int (*routine)(void *), void *argument)
{
    char *stack = forbidden ? NULL : pf_vm_map_table(STACK_SIZE);
    if (!stack)
        return forbidden ? -EPERM : -ENOMEM;
    int pid = clone_with_signals_blocked(routine, stack, CLONE_VFORK | CLONE_UNTRACED, argument, NULL, NULL);
    if (pid > 0)
        reap(pid);
    pf_vm_unmap(stack, STACK_SIZE);
    return pid < 0 ? pid : 0;
}

/* Descriptor 0 is the directory being listed, so it stays open. */
static bool close_listed(const char *name, void *unused)
{
    (void)unused;
    uint64_t fd = 0;
    if (pf_parse_uint(pf_slice_of(name), &fd) == 0 && fd)
        pf_os_close((int)fd);
    return true;
}

void pf_clone_close_descriptors(void)
{
    enum { CLOSE_RANGE = 436 }; /* from Linux 5.9 */
    struct rlimit limit = {0};
    if (syscall(CLOSE_RANGE, 0U, ~0U, 0U) == 0)
        return;
    pf_os_close(0);
    if (pf_os_each_entry("/proc/thread-self/fd", close_listed, NULL) != 0)
        getrlimit(RLIMIT_NOFILE, &limit);
    for (rlim_t fd = 0; fd < limit.rlim_cur; fd++)
        pf_os_close((int)fd);
}
