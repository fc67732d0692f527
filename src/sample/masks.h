/* Finds out whether another thread has a signal blocked. During a call such as sigwait or ppoll, /proc shows
 * a temporary mask and not the one that the thread runs with. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum pf_mask_state {
    PF_MASK_UNBLOCKED,
    PF_MASK_BLOCKED, /* or the thread sleeps in such a call */
    PF_MASK_UNSURE /* it looks unblocked, but that may be the temporary mask of a call that is just returning
                    */
};

/* The last observation that found the signal unblocked. Zero means none. */
struct pf_mask_observation {
    uint64_t cpu_ns, sleeps;
};

/* Reads the mask of thread `tid`, and updates `last`. */
enum pf_mask_state pf_mask_observe(int tid, int signal, struct pf_mask_observation *last);

clockid_t pf_thread_clock(int tid);

/* 0 if the thread has gone. */
uint64_t pf_thread_cpu_ns(int tid);
