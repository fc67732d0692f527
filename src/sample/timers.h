/* Sampling where perf events are forbidden: a timer on each thread's CPU time, whose signal copies the
 * thread's registers into a ring. */
#pragma once

#include "sample/snapshot.h"

#include <signal.h>

/* It is ignored by default, so one that outlives our handler does no harm. Debuggers pass it on in silence.
 */
enum { PF_TIMER_SIGNAL = SIGURG, PF_MAX_SAMPLED_THREADS = 4096 };

struct pf_timer;

/* Whether this kernel sends the signal only on the way back to user mode, where it interrupts no system call.
 */
bool pf_timers_are_harmless(void);

void pf_timers_handler(int signal, siginfo_t *info, void *context);

/* The caller keeps these three from running at once. A timer runs only while its thread takes the signal and
 * timers are allowed. The first returns NULL on failure. */
struct pf_timer *pf_timer_open(int tid);
void pf_timer_drain(struct pf_timer *timer, struct pf_batch *batch);
void pf_timer_close(struct pf_timer *timer);

/* Whether its thread has done all or most of its work with the signal blocked. */
bool pf_timer_is_mostly_blocked(const struct pf_timer *timer);

/* A mask also opens unseen: when a thread is born, when a handler returns, and by siglongjmp. So that of a
 * stopped timer's thread is read again while it works, ever more seldom. */
void pf_timer_review(struct pf_timer *timer);

/* These two are safe in a signal handler. The first is for a thread that is about to block the signal, or has
 * unblocked it: a pending one would show in sigwait and signalfd, and cut sigsuspend short. */
void pf_timers_set_blocked(bool blocked);
void pf_timers_allow(bool allow);

void pf_timers_after_fork(void);
