/* Shares the timers' signal with the program, transparently. pagefit uses it while the program leaves it at
 * its default action, and releases it as soon as the program sets another. */
#pragma once

#include "sample/timers.h"

#include <stdatomic.h>

/* Installs the handler and allows the timers. Returns false if the program uses the signal. */
bool pf_timer_signal_acquire(void);

/* Stops the timers if the program has set an action without the shim seeing it, and restarts them if it has
 * restored the default. Returns whether pagefit has the signal. */
bool pf_timer_signal_check(void);

/* Stops the timers, and restores the program's action. */
void pf_timer_signal_release(void);
void pf_timer_signal_after_fork(void);

/* Whether the signal was ever acquired. From then on the shim routes the program's calls through the
 * functions below. */
bool pf_timer_signal_was_acquired(void);

/* sigaction, as the program would see it without us. */
int pf_timer_signal_sigaction(int signal, const struct sigaction *action, struct sigaction *previous);

/* Calls `set`, which is signal() or a variant of it, after releasing the signal if that is the one being set.
 */
sighandler_t pf_timer_signal_set_handler(sighandler_t (*set)(int, sighandler_t), int signal,
                                         sighandler_t handler);
