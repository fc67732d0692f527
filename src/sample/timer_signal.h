/* The timers' signal is borrowed from the program, which must not notice. It is ours while the program leaves
 * it at its default action, and goes back as soon as the program sets another. */
#pragma once

#include "sample/timers.h"

#include <stdatomic.h>

/* Installs the handler and allows the timers. Returns false if the program uses the signal. */
bool pf_timer_signal_acquire(void);

/* Stops the timers if the program has taken the signal behind our back, and starts them if it has let go.
 * Returns whether the signal is ours. */
bool pf_timer_signal_check(void);

void pf_timer_signal_release(void);
void pf_timer_signal_after_fork(void);

/* From the first loan on, the shim sends the program's calls through the functions below. */
bool pf_timer_signal_was_acquired(void);

/* sigaction, as the program would see it without us. */
int pf_timer_signal_sigaction(int signal, const struct sigaction *action, struct sigaction *previous);

/* Calls `set`, which is signal() or one of its kind. */
sighandler_t pf_timer_signal_set_handler(sighandler_t (*set)(int, sighandler_t), int signal,
                                         sighandler_t handler);
