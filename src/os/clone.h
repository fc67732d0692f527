/* Tasks created with raw clone(2) that share this process's memory, unknown to libc. Starting one takes no
 * lock, allocates nothing and keeps libc's single-threaded fast paths. Each starts with all signals blocked.
 */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

/* Zero-initialize it before the first start. */
struct pf_clone {
    char *memory;   /* its stack and thread-local storage */
    atomic_int tid; /* the kernel clears it when the task ends */
    int last_tid;
    bool is_process;
};

/* Starts `routine` as a thread, or with `as_process` as a child that sends no SIGCHLD and that a plain `wait`
 * does not see. It gets a copy of the descriptor table and zeroed thread-local storage. Returns 0 or -errno.
 */
int pf_clone_start(struct pf_clone *task, int (*routine)(void *), bool as_process);
/* Waits until the task has exited and is gone from /proc. */
void pf_clone_join(struct pf_clone *task);

/* Runs `routine` in such a child, on the caller's thread-local storage, and waits for it. Returns 0 or
 * -errno. */
int pf_clone_run(int (*routine)(void *), void *argument);

/* Called by a routine: closes its copies of the program's descriptors. */
void pf_clone_close_descriptors(void);

/* Makes all later starts fail. A seccomp filter might kill the process for a clone, and in a new PID
 * namespace the first child becomes init, which must be the program's own. */
void pf_clone_forbid(void);
bool pf_clone_is_forbidden(void);
