#include "sample/timer_signal.h"

#include "base/lock.h"

#include <sys/syscall.h>
#include <unistd.h>

/* glibc's other name for sigaction, which the shim does not interpose. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *previous);

static atomic_bool was_acquired;

/* Held with all signals blocked. A child of vfork shares these variables but has its own signal actions, so
 * it only reads them. */
static struct pf_lock lock;
static pid_t owner;
static bool ours;
static atomic_uint setters; /* threads that are in pf_timer_signal_set_handler, outside the lock */
static struct sigaction programs_action;
static sigset_t masked; /* the signals whose sa_mask we have extended with the timer signal */

static uint64_t enter(void)
{
    uint64_t all = ~(uint64_t)0, before = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    /* The child of a raw fork may have inherited it locked. */
    if (owner == getpid())
        pf_lock(&lock);
    return before;
}

static void leave(uint64_t mask)
{
    if (owner == getpid())
        pf_unlock(&lock);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static bool is_our_action(const struct sigaction *action)
{
    return action->sa_sigaction == pf_timers_handler;
}

/* An alternate signal stack may have room for only one frame, so the timer signal is blocked during
 * SA_ONSTACK handlers. */
static bool needs_masking(const struct sigaction *action)
{
    return (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
           action->sa_handler != SIG_IGN && !sigismember(&action->sa_mask, PF_TIMER_SIGNAL);
}

static int set_action(int signal, const struct sigaction *wanted)
{
    struct sigaction action = *wanted;
    bool is_owner = owner == getpid(), mask_it = ours && is_owner && needs_masking(wanted);
    if (mask_it)
        sigaddset(&action.sa_mask, PF_TIMER_SIGNAL);
    int result = __sigaction(signal, &action, NULL);
    if (result == 0 && is_owner)
        (mask_it ? sigaddset : sigdelset)(&masked, signal);
    return result;
}

static int get_action(int signal, struct sigaction *out)
{
    if (__sigaction(signal, NULL, out) != 0)
        return -1;
    if (is_our_action(out))
        *out = programs_action;
    else if (sigismember(&masked, signal) && (out->sa_flags & SA_ONSTACK))
        sigdelset(&out->sa_mask, PF_TIMER_SIGNAL);
    return 0;
}

static void update_handler_masks(void)
{
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++)
        if (signal != PF_TIMER_SIGNAL && get_action(signal, &action) == 0 && needs_masking(&action))
            set_action(signal, &action);
}

/* Our handler blocks all others. A profiler's SIGPROF comes on the same tick, and must find the program's
 * registers, not the handler's. */
static void install(void)
{
    struct sigaction action = {.sa_sigaction = pf_timers_handler, .sa_flags = SA_SIGINFO | SA_RESTART}, found;
    sigfillset(&action.sa_mask);
    if (setters || get_action(PF_TIMER_SIGNAL, &found) != 0 || found.sa_handler != SIG_DFL)
        return;
    programs_action = found;
    ours = __sigaction(PF_TIMER_SIGNAL, &action, NULL) == 0;
    update_handler_masks();
    pf_timers_allow(ours);
}

/* Restoring the default action, which ignores the signal, also discards pending instances in every thread. */
static void uninstall(void)
{
    struct sigaction found;
    bool is_owner = owner == getpid();
    if (is_owner && ours) {
        ours = false;
        pf_timers_allow(false);
        update_handler_masks();
    }
    if (__sigaction(PF_TIMER_SIGNAL, NULL, &found) == 0 && is_our_action(&found))
        __sigaction(PF_TIMER_SIGNAL, &programs_action, NULL);
}

bool pf_timer_signal_acquire(void)
{
    if (owner != getpid()) {
        lock = (struct pf_lock){0};
        owner = getpid();
    }
    was_acquired = true;
    return pf_timer_signal_check();
}

bool pf_timer_signal_was_acquired(void)
{
    return atomic_load_explicit(&was_acquired, memory_order_relaxed);
}

bool pf_timer_signal_check(void)
{
    uint64_t mask = enter();
    struct sigaction found;
    if (__sigaction(PF_TIMER_SIGNAL, NULL, &found) != 0 || !is_our_action(&found)) {
        uninstall();
        install();
    }
    bool result = ours || setters;
    leave(mask);
    return result;
}

void pf_timer_signal_release(void)
{
    if (!was_acquired)
        return;
    uint64_t mask = enter();
    uninstall();
    leave(mask);
}

void pf_timer_signal_after_fork(void)
{
    if (!was_acquired)
        return;
    lock = (struct pf_lock){0};
    owner = getpid();
    setters = 0;
    pf_timers_after_fork();
    pf_timer_signal_release();
    was_acquired = false;
}

int pf_timer_signal_sigaction(int signal, const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0}, found = {0};
    uint64_t mask = enter();
    int result = get_action(signal, &found);
    if (result == 0 && action) {
        if (signal == PF_TIMER_SIGNAL)
            uninstall();
        result = set_action(signal, &wanted);
    }
    leave(mask);
    if (result == 0 && previous)
        *previous = found;
    return result;
}

sighandler_t pf_timer_signal_set_handler(sighandler_t (*set)(int, sighandler_t), int signal,
                                         sighandler_t handler)
{
    if (signal != PF_TIMER_SIGNAL)
        return set(signal, handler);
    setters++;
    pf_timer_signal_release();
    sighandler_t previous = set(signal, handler);
    setters--;
    return previous;
}
