#include "os/stop.h"

#include "base/text.h"
#include "os/clone.h"
#include "os/file.h"
#include "os/process.h"
#include "os/tracee.h"
#include "os/vm.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE (256 * PF_KIB)

/* The kernel stores GONE when the tracer exits (CLONE_CHILD_CLEARTID). */
enum phase { GONE, STARTING, NEEDS_PERMISSION, READY, ENDING };

/* The tracer shares the caller's thread-local storage. So it calls no cancellation point, and the two never
 * run at the same time. */
static struct {
    atomic_int phase;
    int process, caller, helper;
    bool has_permission; /* the caller has made it its tracer with PR_SET_PTRACER */
    char *stack;
    void (*before)(bool), (*after)(void);
} state;

static void set_phase(enum phase phase)
{
    int found = state.phase;
    if (found != GONE && atomic_compare_exchange_strong(&state.phase, &found, phase))
        syscall(SYS_futex, &state.phase, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static enum phase wait_while(enum phase phase)
{
    while (state.phase == (int)phase)
        syscall(SYS_futex, &state.phase, FUTEX_WAIT, phase, NULL, NULL, 0);
    return state.phase;
}

static bool trace(long request, int tid, long data)
{
    return syscall(SYS_ptrace, request, (long)tid, 0L, data) == 0;
}

static bool is_thread(int tid)
{
    return syscall(SYS_tgkill, state.process, tid, 0) == 0;
}

/* WNOWAIT leaves the stop unreported, so a thread in a signal-delivery stop still gets its signal when the
 * tracer exits. */
static bool is_traced(int tid)
{
    siginfo_t info;
    return syscall(SYS_waitid, P_PID, tid, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL, NULL) == 0;
}

/* The state letter in /proc/PID/stat. */
static char task_state(int tid)
{
    char text[128];
    pf_os_read(text, sizeof text, "/proc/%d/task/%d/stat", state.process, tid);
    const char *name_end = strrchr(text, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : '?');
}

static bool has_ended(int tid)
{
    char letter = task_state(tid);
    return letter == 'Z' || letter == 'X' || !is_thread(tid);
}

/* With Yama's ptrace_scope at 1, a child may trace its parent only after PR_SET_PTRACER. That replaces any
 * tracer that the program has named, so it is used only where it can help. */
static bool permission_would_help(int tid)
{
    char path[40], tracer[16];
    uint64_t scope = 0;
    pf_format(path, sizeof path, "/proc/%d/status", tid);
    pf_os_read_number(&scope, "/proc/sys/kernel/yama/ptrace_scope");
    return scope == 1 && prctl(PR_GET_DUMPABLE, 0, 0, 0, 0) == 1 && !has_ended(tid) &&
           pf_os_read_field(path, "TracerPid", tracer, sizeof tracer) == 0 && strcmp(tracer, "0") == 0;
}

static bool interrupt(int tid)
{
    bool seized = trace(PTRACE_SEIZE, tid, PTRACE_O_TRACESYSGOOD);
    if (!seized && !state.has_permission && state.phase == STARTING && permission_would_help(tid)) {
        state.has_permission = true;
        set_phase(NEEDS_PERMISSION);
        wait_while(NEEDS_PERMISSION);
        seized = trace(PTRACE_SEIZE, tid, PTRACE_O_TRACESYSGOOD);
    }
    return seized && trace(PTRACE_INTERRUPT, tid, 0);
}

struct round {
    uint64_t deadline_ms;
    bool changed, refused;
};

static bool interrupt_listed(const char *name, void *context)
{
    struct round *round = context;
    int tid = (int)strtol(name, NULL, 10);
    if (tid == state.caller || is_traced(tid))
        return true;
    if (is_thread(tid) && interrupt(tid)) {
        round->changed = true;
        return true;
    }
    round->refused |= !has_ended(tid);
    /* If the thread has exited, the directory listing may have skipped the next one. */
    round->changed |= !is_thread(tid);
    return true;
}

/* A thread in uninterruptible sleep, as in vfork, may be waiting for us. It will stop before it returns to
 * user mode, which is enough for a fork. It is not enough otherwise, since its system call may still write to
 * memory. */
static bool wait_for_listed(const char *name, void *context)
{
    struct round *round = context;
    int tid = (int)strtol(name, NULL, 10);
    if (tid == state.caller || !is_traced(tid))
        return true;
    struct timespec pause = {.tv_nsec = 20000};
    while (!pf_tracee_call(tid, &(struct pf_call){0}) && !has_ended(tid)) {
        if (pf_os_now_ms() > round->deadline_ms && task_state(tid) == 'D') {
            round->refused |= !state.before;
            break;
        }
        syscall(SYS_nanosleep, &pause, NULL);
        pause.tv_nsec *= pause.tv_nsec < 1000000 ? 2 : 1;
    }
    pf_tracee_restart(tid);
    return true;
}

/* Repeats until nothing changes, since a thread that has not stopped yet may create another. */
static bool stop_all(void)
{
    enum { TIMEOUT_MS = 200 };
    char folder[40];
    pf_format(folder, sizeof folder, "/proc/%d/task", state.process);
    struct round round = {.deadline_ms = pf_os_now_ms() + TIMEOUT_MS};
    do {
        round.changed = false;
        if (pf_os_each_entry(folder, interrupt_listed, &round) != 0 ||
            (round.changed && pf_os_each_entry(folder, wait_for_listed, &round) != 0))
            return false;
    } while (round.changed);
    return !round.refused;
}

static bool wait_for_caller(int *status)
{
    return syscall(SYS_wait4, state.caller, status, __WALL, NULL) > 0 && WIFSTOPPED(*status);
}

/* Lets the caller run to its next entry to or exit from a system call. `status` is that of its last stop. */
static bool next_call(int *status, struct pf_call *call)
{
    enum { AT_CALL = SIGTRAP | 0x80 };
    do {
        bool for_signal = WSTOPSIG(*status) != AT_CALL && *status >> 16 == 0;
        if (!trace(PTRACE_SYSCALL, state.caller, for_signal ? WSTOPSIG(*status) : 0) ||
            !wait_for_caller(status))
            return false;
    } while (WSTOPSIG(*status) != AT_CALL);
    return pf_tracee_call(state.caller, call) && state.phase != ENDING;
}

static void follow_fork(void)
{
    enum { ERESTARTNOINTR = 513 };
    struct pf_call call;
    int status = 0;
    if (!PF_TRACEE_CALLS_KNOWN || !interrupt(state.caller) || !wait_for_caller(&status))
        return;
    set_phase(READY);
    bool begun = false;
    while (next_call(&status, &call)) {
        bool forks = call.number == SYS_clone && !(call.arguments[0] & CLONE_VM);
        if (forks && !begun) {
            int saved = errno;
            state.before(stop_all());
            errno = saved;
            begun = true;
        }
        if (!next_call(&status, &call) || (forks && call.result != -ERESTARTNOINTR))
            break;
    }
    if (begun)
        state.after();
}

/* The tracer's main function. Its exit detaches and resumes all threads. */
static int help(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (getppid() != state.process)
        return 0;
    /* The descriptor table may be full. Closing the tracer's copies does not affect the program. */
    syscall(SYS_close, 0);
    syscall(SYS_close, 1);
    if (state.before) {
        follow_fork();
    } else if (stop_all()) {
        set_phase(READY);
        wait_while(READY);
    }
    return 0;
}

static bool link_is(const char *path, const char *expected)
{
    char found[64] = {0};
    return readlink(path, found, sizeof found - 1) > 0 && strcmp(found, expected) == 0;
}

/* /proc must belong to our PID namespace, and so must our children: in a new namespace the tracer would be
 * init, whose exit destroys it. */
static bool has_one_pid_namespace(void)
{
    char number[16], ours[64] = {0};
    pf_format(number, sizeof number, "%d", state.process);
    return link_is("/proc/self", number) && readlink("/proc/thread-self/ns/pid", ours, sizeof ours - 1) > 0 &&
           link_is("/proc/thread-self/ns/pid_for_children", ours);
}

/* The tracer has no exit signal, so the program's wait does not see it. */
static bool start_helper(void)
{
    uint64_t all = ~(uint64_t)0, mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof all);
    state.phase = STARTING;
    state.helper = clone(help, state.stack + STACK_SIZE,
                         CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_UNTRACED | CLONE_CHILD_CLEARTID, NULL,
                         NULL, NULL, &state.phase);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return state.helper > 0;
}

static bool begin(void (*before)(bool), void (*after)(void))
{
    state.process = getpid();
    state.caller = (int)syscall(SYS_gettid);
    state.has_permission = false;
    state.before = before;
    state.after = after;
    state.helper = 0;
    if (pf_clone_is_forbidden() || !has_one_pid_namespace() || !(state.stack = pf_vm_map_table(STACK_SIZE)))
        return false;
    if (start_helper()) {
        while (wait_while(STARTING) == NEEDS_PERMISSION) {
            prctl(PR_SET_PTRACER, state.helper, 0, 0, 0);
            set_phase(STARTING);
        }
        if (state.phase == READY)
            return true;
    }
    pf_stop_end();
    return false;
}

bool pf_stop_others(void)
{
    return begin(NULL, NULL);
}

bool pf_stop_others_at_fork(void (*before)(bool all_stopped), void (*after)(void))
{
    return begin(before, after);
}

void pf_stop_end(void)
{
    if (state.helper > 0 && getpid() == state.process) {
        set_phase(ENDING);
        while (syscall(SYS_wait4, state.helper, NULL, __WALL, NULL) < 0 && errno == EINTR)
            continue;
    }
    pf_vm_unmap(state.stack, STACK_SIZE);
}
