/* Tasks that share this process's memory, and of which libc knows nothing. Starting one takes no lock,
 * allocates nothing and leaves libc's single-threaded short cuts in place. Each starts with all signals
 * blocked. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

/* All zeroes to begin with. */
struct pf_clone {
    char *memory;   /* its stack and thread-local storage */
    atomic_int tid; /* the kernel clears it when the task ends */
    int last_tid;
    bool is_process;
};

/* Starts `routine` as a thread of this process, or else as a child that sends no SIGCHLD and that `wait`
 * passes over. It has a copy of the descriptors, and thread-local storage that is all zeroes. Returns 0 or
 * -errno. */
int pf_clone_start(struct pf_clone *task, int (*routine)(void *), bool as_process);
/* Waits until the kernel has no trace of it. */
void pf_clone_join(struct pf_clone *task);

/* Runs `routine` in such a child, on the caller's thread-local storage, and waits for it. Returns 0 or
 * -errno. */
int pf_clone_run(int (*routine)(void *), void *argument);

/* For a routine: lets go of the program's descriptors. */
void pf_clone_close_descriptors(void);

/* From now on both kinds of start fail. A seccomp filter might kill the process for one, and in a new PID
 * namespace the first child is the program's to make. */
void pf_clone_forbid(void);
bool pf_clone_is_forbidden(void);
