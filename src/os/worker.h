/* The background worker, which runs all periodic and deferred tasks. It is a thread unknown to libc, with a
 * private descriptor table. It blocks all signals and does not keep the process alive. Its tasks must not
 * allocate, take libc's locks or call the program's code. A single-threaded program must stay single-threaded
 * where the kernel or libc checks. So the worker exits around unshare and setns, and at a fork it becomes a
 * hidden child process that shares the memory, until pf_worker_resume. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

#define PF_US ((uint64_t)1000)
#define PF_MS (1000 * PF_US)
#define PF_NEVER UINT64_MAX

/* A task has static storage, and is zero but for `optional` and `run`, which returns the nanoseconds until
 * its next run, or PF_NEVER. */
struct pf_task {
    uint64_t (*run)(void);
    atomic_bool optional;         /* it runs only if the worker is there for another */
    atomic_uint_least64_t due_ns; /* 0 for never */
    atomic_bool listed;
    struct pf_task *next;
};

/* Lets the worker start. Tasks that are scheduled earlier wait until then. */
void pf_worker_allow(void);

/* Has the task run within `delay_ns`, and starts the worker if need be. Any thread may call it, under any
 * lock. Returns false if there is no worker. */
bool pf_worker_schedule(struct pf_task *task, uint64_t delay_ns);

/* Runs `function` in the worker, between two tasks, and waits for it. Returns false, without the call, if
 * there is no worker thread, or if `limit_wait` is set and the worker stays busy for a second. */
bool pf_worker_call(void (*function)(void *), void *argument, bool limit_wait);

/* Lets a long task, which must hold no lock, run pending pf_worker_call requests. Returns true if the worker
 * is stopping: the task should then return and ask to be run again. */
bool pf_worker_serve(void);

/* Whether the caller is the worker; and whether it is the worker running as a hidden child process. */
bool pf_in_worker(void);
bool pf_in_worker_process(void);
bool pf_worker_is_running(void);
bool pf_worker_has_failed(void);
/* The id of the worker thread, or 0. */
int pf_worker_tid(void);
bool pf_is_own_thread(int tid);
/* The number of live threads without the worker, or 0 if /proc is not available. It opens no file. */
unsigned pf_program_threads(void);

/* The functions below must be called with none of pagefit's locks held. */

/* Stops the worker until the matching pf_worker_release, which restarts it if a task is scheduled. It does
 * nothing in a child of vfork. */
void pf_worker_suspend(void);
void pf_worker_release(void);
/* Turns a hidden child process back into a thread: at once, or else only if the last fork was a second ago or
 * more. */
void pf_worker_resume(bool at_once);
/* Stops a hidden child process before exec or exit, which it would outlive. With `by_force` it is killed, so
 * the caller may hold locks. Returns whether it suspended the worker. */
bool pf_worker_end_process(bool by_force);

/* Around fork. `alone` says that the program has one thread. */
void pf_worker_before_fork(bool alone);
void pf_worker_after_fork_in_parent(void);
void pf_worker_after_fork_in_child(void);
