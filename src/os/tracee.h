/* Reads and restarts the system call of a thread that ptrace has stopped. */
#pragma once

#include "base/util.h"

#if defined __x86_64__ || defined __aarch64__ || defined __powerpc64__
#define PF_TRACEE_CALLS_KNOWN true
#else
#define PF_TRACEE_CALLS_KNOWN false
#endif

struct pf_call {
    long number; /* negative if the thread is not in a system call */
    unsigned long arguments[4];
    long result; /* or -errno */
};

/* Returns false if the thread is not stopped. On arm64 the result takes the place of the first argument. */
bool pf_tracee_call(int tid, struct pf_call *out);

/* A ptrace stop makes some system calls fail with EINTR. This restarts such a call if it has no timeout. On
 * arm64 it does nothing, because the kernel decides on a restart before the stop. */
void pf_tracee_restart(int tid);
