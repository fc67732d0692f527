/* Lets pagefit have the last word before a signal ends the process. Its handler stands in for the default
 * action, unseen by the program. The other threads wait meanwhile, and then the same signal ends the process
 * at the same instruction. Nothing here allocates. */
#pragma once

#include "base/util.h"

#include <signal.h>

struct pf_fatal_hooks {
    void (*last_words)(int signal); /* it runs on a spare stack, and is given ten seconds */
    bool (*is_needed)(void);        /* whether `last_words` would wait for the calling thread */
};

void pf_fatal_signals_catch(struct pf_fatal_hooks hooks);
void pf_fatal_signals_release(void);
void pf_fatal_signals_after_fork_in_child(void);

/* Gives the calling thread a signal stack, so that an overflow of its own is caught too. The program may
 * replace it. It is never taken back, since Go's runtime adopts the one that it finds. */
void pf_fatal_signals_cover_stack(void);

/* Never returns if a signal is ending the process in another thread. Otherwise the exit has come first, and a
 * signal from outside leaves it two seconds. */
void pf_fatal_signals_begin_exit(void);

/* For interposers. The first follows any change of a signal's action, and the others turn what the kernel has
 * answered into what it would have without pagefit. */
void pf_fatal_signal_changed(int signal);
void pf_fatal_signal_hide_action(int signal, struct sigaction *action);
sighandler_t pf_fatal_signal_hide_handler(sighandler_t handler);
void pf_fatal_signal_hide_stack(stack_t *stack);
