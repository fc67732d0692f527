/* Stops the process's other threads, as a debugger would.
 *
 * A short-lived helper process, which shares our memory and our signal actions, does it with ptrace. That
 * needs no privilege and no signal, and unlike write-protection it gives no system call EFAULT. It is refused
 * under a debugger, in a process that is not dumpable, and by some sandboxes and settings of Yama.
 *
 * One thread at a time may use this, with signals blocked. Nothing here allocates. */
#pragma once

#include <stdbool.h>

/* Returns false if it was refused, and then no thread is stopped. A stopped thread may hold any lock. */
bool pf_stop_others(void);

/* Stops them for the caller's next fork only: from when it enters the kernel, and so has all of libc's locks,
 * until it leaves. The helper calls `before` and `after` meanwhile, while the caller stands still too.
 * `all_stopped` is false if someone else traces a thread. Returns false if it was refused. */
bool pf_stop_others_at_fork(void (*before)(bool all_stopped), void (*after)(void));

/* Follows either, if it returned true. A forked child calls it too. */
void pf_stop_end(void);
