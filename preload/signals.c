/* Hides pagefit's use of signals; see sample/timer_signal.h and os/fatal_signals.h.
 * libc's own calls between these functions bypass interposers, so each has its own. */
#include "next.h"

#include "os/fatal_signals.h"
#include "sample/timer_signal.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static bool borrowed(void)
{
    return PF_UNLIKELY(pf_timer_signal_was_acquired());
}

PF_EXPORT int sigaction(int signal, const struct sigaction *action, struct sigaction *previous)
{
    int result = borrowed() ? pf_timer_signal_sigaction(signal, action, previous)
                            : PF_NEXT(sigaction)(signal, action, previous);
    if (result == 0 && previous)
        pf_fatal_signal_hide_action(signal, previous);
    if (result == 0 && action)
        pf_fatal_signal_changed(signal);
    return result;
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler)
{
    sighandler_t previous =
        borrowed() ? pf_timer_signal_set_handler(set, number, handler) : set(number, handler);
    pf_fatal_signal_changed(number);
    return pf_fatal_signal_hide_handler(previous);
}

sighandler_t bsd_signal(int number, sighandler_t handler);

#define HANDLER_INTERPOSER(name)                                                                             \
    PF_EXPORT sighandler_t name(int number, sighandler_t handler)                                            \
    {                                                                                                        \
        return set_handler(PF_NEXT(name), number, handler);                                                  \
    }

HANDLER_INTERPOSER(signal)
HANDLER_INTERPOSER(bsd_signal)
HANDLER_INTERPOSER(sysv_signal)
HANDLER_INTERPOSER(__sysv_signal)
HANDLER_INTERPOSER(sigset)

/* A handler with SA_RESETHAND ends this way, after the kernel has restored the default action. */
PF_EXPORT int raise(int signal)
{
    pf_fatal_signal_changed(signal);
    return PF_NEXT(raise)(signal);
}

PF_EXPORT int sigaltstack(const stack_t *stack, stack_t *previous)
{
    int result = PF_NEXT(sigaltstack)(stack, previous);
    if (result == 0 && previous)
        pf_fatal_signal_hide_stack(previous);
    return result;
}

/* `previous` may be `set` itself. */
static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set, sigset_t *previous)
{
    if (!borrowed() || !set)
        return change(how, set, previous);
    bool listed = sigismember(set, PF_TIMER_SIGNAL);
    int saved = errno;
    if (listed && (how == SIG_BLOCK || how == SIG_SETMASK))
        pf_timers_set_blocked(true);
    errno = saved;
    int result = change(how, set, previous);
    saved = errno;
    if (how == (listed ? SIG_UNBLOCK : SIG_SETMASK))
        pf_timers_set_blocked(false);
    errno = saved;
    return result;
}

PF_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(PF_NEXT(sigprocmask), how, set, previous);
}

PF_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(PF_NEXT(pthread_sigmask), how, set, previous);
}
