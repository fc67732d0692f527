/* The one background worker, which does whatever has no call of the program's to ride on.
 *
 * It is a thread that libc does not know of, with descriptors of its own. It takes no signal and keeps no
 * process alive. What it runs must not allocate, use libc's locks or call the program's code.
 *
 * A single-threaded program must not find it. So there it leaves for unshare and setns, and at a fork it
 * becomes a hidden child process that shares the memory, until pf_worker_resume. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

#define PF_US ((uint64_t)1000)
#define PF_MS (1000 * PF_US)
#define PF_NEVER UINT64_MAX

/* Static, and all zeroes but for `run`, which returns the nanoseconds until it is due again, or PF_NEVER. */
struct pf_task {
    uint64_t (*run)(void);
    atomic_uint_least64_t due_ns; /* 0 for never */
    atomic_bool listed;
    struct pf_task *next;
};

/* Until this call, tasks only wait. */
void pf_worker_allow(void);

/* Has the task run within `delay_ns`, and starts the worker if need be. Any thread may call it, under any
 * lock. Returns false if there is no worker. */
bool pf_worker_schedule(struct pf_task *task, uint64_t delay_ns);

/* Runs `function` in the worker, between two tasks, and waits for it. Returns false, without the call, if
 * there is no worker thread, or if the caller is in `limit_wait` and the worker stays busy. */
bool pf_worker_call(void (*function)(void *), void *argument, bool limit_wait);

/* For a long task, with no lock held: runs such calls. Returns true if the task should return, and be due
 * again. */
bool pf_worker_serve(void);

/* Whether the caller is the worker; and whether it is that, and not one of this process's threads. */
bool pf_in_worker(void);
bool pf_in_worker_process(void);
bool pf_worker_is_running(void);
bool pf_worker_has_failed(void);
/* The id of the worker thread, or 0. */
int pf_worker_tid(void);
bool pf_is_own_thread(int tid);
/* The program's threads that have not ended, or 0 if the kernel will not say. It opens nothing. */
unsigned pf_program_threads(void);

/* The callers of the rest hold none of pagefit's locks. */

/* Ends the worker, and keeps it away until the matching pf_worker_release, which starts it again if it has
 * work. It does nothing in a child of vfork. */
void pf_worker_suspend(void);
void pf_worker_release(void);
/* Turns a hidden child back into a thread: at once, or if the last fork is a second past. */
void pf_worker_resume(bool at_once);
/* Before exec and exit, which a hidden child would outlive. With `by_force`, the caller may hold locks.
 * Returns whether it has suspended the worker. */
bool pf_worker_end_process(bool by_force);

/* Around fork. `alone` says that the program has one thread. */
void pf_worker_before_fork(bool alone);
void pf_worker_after_fork_in_parent(void);
void pf_worker_after_fork_in_child(void);
