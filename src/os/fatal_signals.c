#include "os/fatal_signals.h"

#include "os/file.h"
#include "os/process.h"
#include "os/spare_stack.h"
#include "os/vm.h"
#include "os/worker.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

/* glibc's other name for sigaction, which the shim does not interpose. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *previous);

#define SIGNAL_STACK_SIZE (256 * PF_KIB)
enum { PATIENCE_S = 10, PATIENCE_AT_EXIT_S = 2 };
enum { EXITING = -1 };

static const int caught[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,  SIGUSR1,
                             SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGTRAP};

static struct {
    struct pf_fatal_hooks hooks;
    atomic_int process; /* or 0. A child of vfork shares this memory, but has signal actions of its own */
    atomic_int dying_thread; /* or 0, or EXITING */
    atomic_int signal;
    atomic_bool one_runs_on;
    void *stack;
} state;

/* The default actions as the program has set them, with their flags and masks. */
static struct sigaction defaults[PF_COUNT(caught)];

static struct sigaction *default_of(int signal)
{
    for (size_t i = 0; i < PF_COUNT(caught); i++)
        if (caught[i] == signal)
            return &defaults[i];
    return NULL;
}

static void on_signal(int signal, siginfo_t *info, void *context);

static bool is_ours(int signal)
{
    struct sigaction found;
    return __sigaction(signal, NULL, &found) == 0 && found.sa_sigaction == on_signal;
}

static void unblock(int signal)
{
    uint64_t only = (uint64_t)1 << (signal - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &only, NULL, sizeof only);
}

static void restore_default(int signal)
{
    __sigaction(signal, default_of(signal), NULL);
}

/* Whether the instruction will raise it again. */
static bool is_fault(const siginfo_t *info)
{
    int signal = info->si_signo;
    return info->si_code > 0 && (signal == SIGSEGV || signal == SIGILL || signal == SIGFPE ||
                                 (signal == SIGBUS && info->si_code != BUS_MCEERR_AO));
}

/* The signal arrives as the handler returns, so a core dump has the program's registers and the first
 * siginfo. A fault is left to recur, so that the kernel logs it. */
static void end_on_return(int signal, siginfo_t *info, ucontext_t *context)
{
    restore_default(signal);
    sigfillset(&context->uc_sigmask);
    sigdelset(&context->uc_sigmask, signal);
    if (!is_fault(info) && syscall(SYS_rt_tgsigqueueinfo, getpid(), pf_os_own_tid(), signal, info) != 0)
        syscall(SYS_tgkill, getpid(), pf_os_own_tid(), signal);
}

static void end_now(void)
{
    restore_default(state.signal);
    syscall(SYS_tgkill, getpid(), pf_os_own_tid(), state.signal);
    unblock(state.signal);
}

static _Noreturn void wait_for_end(void)
{
    for (;;)
        syscall(SYS_nanosleep, &(struct timespec){.tv_sec = PATIENCE_S}, NULL);
}

static bool halt_thread(const char *name, void *unused)
{
    (void)unused;
    uint64_t tid = 0;
    if (pf_parse_uint(pf_slice_of(name), &tid) == 0 && (int)tid != pf_os_own_tid())
        syscall(SYS_tgkill, getpid(), (int)tid, state.signal);
    return true;
}

/* Without pagefit they would be dead by now, so they must write nothing more. */
static void halt_others(void)
{
    enum { MOST_ROUNDS = 20, PAUSE_NS = 1000000 };
    bool again = pf_program_threads() != 1;
    for (int round = 0; again && round < MOST_ROUNDS; round++) {
        pf_os_each_entry("/proc/self/task", halt_thread, NULL);
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        again = atomic_exchange(&state.one_runs_on, false);
    }
}

static void start_watchdog(int signal, int seconds)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal, .sigev_value.sival_ptr = &state};
    int timer = 0;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

/* The kernel takes a signal stack that we have left to be free, and would put the next frame over the first.
 */
static void speak(void *unused)
{
    (void)unused;
    syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    start_watchdog(state.signal, PATIENCE_S);
    halt_others();
    unblock(state.signal);
    if (is_ours(SIGSEGV))
        unblock(SIGSEGV);
    state.hooks.last_words(state.signal);
}

/* Without pagefit, a process that is writing its summary would have been gone before such a signal came. */
static bool is_from_outside(const siginfo_t *info)
{
    return info->si_code == SI_USER && info->si_pid != getpid();
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    int saved = errno, first = 0;
    if (state.process != getpid()) {
        end_on_return(signal, info, context);
    } else if (atomic_compare_exchange_strong(&state.dying_thread, &first, pf_os_own_tid())) {
        state.signal = signal;
        pf_on_spare_stack(speak, NULL);
        end_on_return(signal, info, context);
    } else if (first == EXITING) {
        if (is_from_outside(info))
            start_watchdog(signal, PATIENCE_AT_EXIT_S);
        else
            end_on_return(signal, info, context);
    } else if ((info->si_code == SI_TIMER && info->si_value.sival_ptr == &state) ||
               (first == pf_os_own_tid() && is_fault(info))) {
        end_now();
    } else if (first != pf_os_own_tid()) {
        if (is_fault(info) || !state.hooks.is_needed())
            wait_for_end();
        state.one_runs_on = true;
    }
    errno = saved;
}

void pf_fatal_signal_changed(int signal)
{
    int saved = errno;
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART},
                     found;
    sigfillset(&ours.sa_mask);
    if (default_of(signal) && state.process && state.process == getpid() && !state.dying_thread &&
        __sigaction(signal, NULL, &found) == 0 && found.sa_handler == SIG_DFL) {
        *default_of(signal) = found;
        /* Another thread may have come between. */
        if (__sigaction(signal, &ours, &found) == 0 && found.sa_handler != SIG_DFL)
            __sigaction(signal, &found, NULL);
    }
    errno = saved;
}

/* The first process of a PID namespace ignores signals that have their default action. */
void pf_fatal_signals_catch(struct pf_fatal_hooks hooks)
{
    state.hooks = hooks;
    state.process = getpid() == 1 ? 0 : getpid();
    for (size_t i = 0; i < PF_COUNT(caught); i++)
        pf_fatal_signal_changed(caught[i]);
}

void pf_fatal_signals_release(void)
{
    if (!atomic_exchange(&state.process, 0))
        return;
    for (size_t i = 0; i < PF_COUNT(caught); i++)
        if (is_ours(caught[i]))
            restore_default(caught[i]);
}

void pf_fatal_signals_after_fork_in_child(void)
{
    if (!state.process)
        return;
    state.process = getpid();
    state.dying_thread = 0;
    if (state.process == 1)
        pf_fatal_signals_release();
}

void pf_fatal_signals_cover_stack(void)
{
    stack_t found;
    if (state.process && syscall(SYS_sigaltstack, NULL, &found) == 0 && (found.ss_flags & SS_DISABLE) &&
        (state.stack = pf_vm_map_table(SIGNAL_STACK_SIZE)))
        syscall(SYS_sigaltstack, &(stack_t){.ss_sp = state.stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void pf_fatal_signals_begin_exit(void)
{
    int first = 0;
    if (state.process == getpid() && !atomic_compare_exchange_strong(&state.dying_thread, &first, EXITING) &&
        first != EXITING && first != pf_os_own_tid())
        wait_for_end();
}

void pf_fatal_signal_hide_action(int signal, struct sigaction *action)
{
    if (action->sa_sigaction == on_signal && default_of(signal))
        *action = *default_of(signal);
}

sighandler_t pf_fatal_signal_hide_handler(sighandler_t handler)
{
    return (void *)handler == (void *)on_signal ? SIG_DFL : handler;
}

void pf_fatal_signal_hide_stack(stack_t *stack)
{
    if (state.stack && stack->ss_sp == state.stack)
        *stack = (stack_t){.ss_flags = SS_DISABLE};
}
