/* What the components do when the program starts a thread, or must find that it has only one. */
#pragma once

#include <stdbool.h>

/* Takes the caller's process as the runtime's own, with one thread. */
void pf_threads_reset(void);
/* False in the child of a vfork or a bare clone, which runs no fork handlers. */
bool pf_runtime_knows_process(void);

/* For the pthread_create interposer: in the creator before the call, and first thing in the new thread. */
void pf_runtime_before_thread(const void *routine);
void pf_runtime_thread_started(void);

/* If so on entry to pagefit, a signal handler has interrupted it, and must wait for nothing. */
bool pf_runtime_holds_locks(void);

/* Returns whether the program has one thread. If so, the worker has handed over all that it would lose by
 * ending. */
bool pf_runtime_prepare_single_thread(void);
/* Suspends the worker if it runs beside such a program. Returns whether it did. */
bool pf_runtime_suspend_worker(void);
/* The program is entering a sandbox: pagefit ends its worker, and starts no thread or process any more. */
void pf_runtime_confine(void);
