/* The system call of a thread that ptrace has stopped. */
#pragma once

#include "base/util.h"

#if defined __x86_64__ || defined __aarch64__ || defined __powerpc64__
#define PF_TRACEE_CALLS_KNOWN true
#else
#define PF_TRACEE_CALLS_KNOWN false
#endif

struct pf_call {
    long number; /* negative if the thread is in none */
    unsigned long arguments[4];
    long result; /* or -errno */
};

/* Returns false if the thread is not stopped. On arm64 the result takes the place of the first argument. */
bool pf_tracee_call(int tid, struct pf_call *out);

/* A stop ends some calls with EINTR. This makes the thread begin such a call again, if nothing is lost by
 * that. On arm64 it cannot: there the kernel has decided before the thread stops. */
void pf_tracee_restart(int tid);
