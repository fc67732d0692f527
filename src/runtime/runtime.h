/* The one runtime of a process: its settings, and the order in which its parts start and stop. */
#pragma once

#include "config/config.h"
#include "config/rank.h"
#include "report/report.h"

/* Never NULL. Without the shim, the first call reads the settings. */
const struct pf_config *pf_runtime_config(void);
const struct pf_rank *pf_runtime_rank(void);

/* Whether the shim has started and acts in this process. An interposer may be called earlier, and then
 * only passes the call on. */
bool pf_runtime_active(void);

/* The pages for a region, or NULL if the shim leaves it alone. */
const struct pf_page_choice *pf_runtime_page_choice(enum pf_region region);

/* Takes a region out of our care, and out of the report. */
void pf_runtime_leave_region(enum pf_region region);

/* Whether the process has more memory in our care than a shell or a helper would. */
bool pf_runtime_has_large_regions(void);

/* Fills in the program's name and its times. */
void pf_runtime_describe(struct pf_report *report);

/* In the child of a fork: its own run starts now. */
void pf_runtime_after_fork(void);

/* The shim's first step. It runs before every other constructor, libc's too, so it must not use dlopen,
 * `environ` or stdio. */
void pf_runtime_start(char **argv, char **envp);

/* Its second step: the libraries' constructors have run, and the program's own have not. */
void pf_runtime_before_main(void);

/* The loader has mapped and relocated further libraries, and is about to run their constructors. */
void pf_runtime_objects_loaded(void);

/* Its last step: the summary and the report. `abrupt` means _exit, which a signal handler may have called. */
void pf_runtime_finish(bool abrupt);

/* For the pthread_create interposer: in the creator before the call, and first thing in the new thread. */
void pf_runtime_before_thread(const void *routine);
void pf_runtime_thread_started(void);

/* If so on entry to pagefit, a signal handler has interrupted it, and must wait for nothing. */
bool pf_runtime_holds_locks(void);

/* Returns whether the program has one thread, and then the worker holds nothing that it would lose by ending.
 */
bool pf_runtime_make_ready_for_one_thread(void);
/* Suspends the worker if it runs beside such a program. Returns whether it did. */
bool pf_runtime_suspend_worker(void);
/* The program is entering a sandbox: pagefit ends its worker, and starts no thread or process any more. */
void pf_runtime_confine(void);
