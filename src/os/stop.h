/* Stops the process's other threads, as a debugger would. A short-lived tracer process, which shares our
 * memory and signal actions, does it with ptrace. That needs no privilege and no signal, and unlike write
 * protection it makes no system call fail with EFAULT. It fails under a debugger, in a process that is not
 * dumpable, and under some sandboxes and Yama settings. One thread at a time may use this, with signals
 * blocked. Nothing here allocates. */
#pragma once

#include <stdbool.h>

/* Returns false if it was refused, and then no thread is stopped. A stopped thread may hold any lock. */
bool pf_stop_others(void);

/* Stops them only during the caller's next fork system call, by which time the caller holds all of libc's
 * locks. The tracer calls `before` at its entry and `after` at its exit, while the caller is stopped too.
 * `all_stopped` is false if another tracer holds a thread. Returns false if ptrace was refused. */
bool pf_stop_others_at_fork(void (*before)(bool all_stopped), void (*after)(void));

/* Resumes the threads. Call it after either function has returned true, also in the forked child. */
void pf_stop_end(void);
