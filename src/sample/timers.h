/* Sampling where perf events are forbidden: a timer on each thread's CPU time, whose signal copies the
 * thread's registers into a ring. */
#pragma once

#include "sample/snapshot.h"

#include <signal.h>

/* SIGURG is ignored by default, so one that arrives after our handler is gone does no harm. Debuggers pass it
 * on silently. */
enum { PF_TIMER_SIGNAL = SIGURG, PF_MAX_SAMPLED_THREADS = 4096 };

struct pf_timer;

/* Whether this kernel fires CPU timers from task work, on return to user mode, so that they never interrupt a
 * system call. */
bool pf_timers_are_harmless(void);

void pf_timers_handler(int signal, siginfo_t *info, void *context);

/* The caller serializes these three. A timer runs only while timers are allowed and its thread has the signal
 * unblocked. pf_timer_open returns NULL on failure. */
struct pf_timer *pf_timer_open(int tid);
void pf_timer_drain(struct pf_timer *timer, struct pf_batch *batch);
void pf_timer_close(struct pf_timer *timer);

/* Whether its thread has done all or most of its work with the signal blocked. */
bool pf_timer_is_mostly_blocked(const struct pf_timer *timer);

/* A signal can be unblocked without the shim seeing it: at thread start, on return from a handler, and by
 * siglongjmp. So this rereads the mask of a stopped timer's thread while it uses CPU time, with exponential
 * backoff. */
void pf_timer_review(struct pf_timer *timer);

/* Both are async-signal-safe. A thread calls the first just before it blocks the signal, and after it
 * unblocks it: a pending signal would show in sigwait and signalfd, and end sigsuspend early. */
void pf_timers_set_blocked(bool blocked);
void pf_timers_allow(bool allow);

void pf_timers_after_fork(void);
