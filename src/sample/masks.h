/* Whether a thread takes a signal, as seen from outside. For the length of a call such as sigwait or ppoll,
 * /proc shows another mask than the one that the thread will run with. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum pf_mask_state {
    PF_MASK_UNBLOCKED,
    PF_MASK_BLOCKED, /* or the thread sleeps in such a call */
    PF_MASK_UNSURE   /* it looks open, but the thread may only just have woken */
};

/* The last look that found the mask open. All zeroes is none. */
struct pf_mask_observation {
    uint64_t cpu_ns, sleeps;
};

enum pf_mask_state pf_mask_observe(int tid, int signal, struct pf_mask_observation *last);

clockid_t pf_thread_clock(int tid);

/* 0 if the thread has gone. */
uint64_t pf_thread_cpu_ns(int tid);
