/* Who touches which address. Each thread is sampled about 250 times in a second of its CPU time. The worker
 * decodes the instructions around each sample, and hands the result to the consumers.
 *
 * The kernel writes samples into a ring where perf events are allowed, so the program sees nothing. Elsewhere
 * a CPU-time timer sends SIGURG. docs/profiling.md has the details. */
#pragma once

#include "base/hot_spots.h"

#include <linux/perf_event.h>

enum { PF_SAMPLE_HZ = 250, PF_SAMPLE_MAX_ADDRESSES = 8, PF_SAMPLE_MAX_TERMS = 4 };

struct pf_sample {
    enum pf_sample_cause cause;
    int tid, cpu;
    uint64_t time_ns; /* on CLOCK_MONOTONIC */
    uint64_t weight;  /* the nanoseconds or misses that it stands for */
    uintptr_t pc;

    /* What the thread had just read or written, or was about to, nearest first. Accesses through the stack
     * pointer are left out. They are computed and never tried, so one may lie outside any mapping. */
    size_t address_count;
    uintptr_t addresses[PF_SAMPLE_MAX_ADDRESSES];

    /* The access that the thread most likely waited for: its instruction, or 0, and its address, or 0. One
     * that keeps to a single address is never blamed. If the index was lost, as in a gather, the address is
     * only somewhere in the same array. */
    uintptr_t access_pc, data_address;
};

/* It runs in the worker about 20 times a second, or in a caller of pf_sampler_flush, and never in
 * two at once. Each thread's samples come in order. It may subscribe and unsubscribe, but not flush. */
typedef void pf_sample_consumer(const struct pf_sample *samples, size_t count, void *context);

/* Samples all threads, present and future, for `cause`. A consumer gets only the causes that it has asked
 * for. It loads the decoder, so it must not run inside malloc or before libc's constructor. Returns 0, or
 * -errno, and then pf_sampler_status says why. */
int pf_sampler_subscribe(enum pf_sample_cause cause, pf_sample_consumer *consume, void *context);

/* Loads the decoder now, so that a later subscription need not. */
void pf_sampler_load_decoder(void);

/* A call of `consume` may still be under way; pf_sampler_flush waits for it. Once there is no consumer, the
 * sampling ends. */
void pf_sampler_unsubscribe(pf_sample_consumer *consume, void *context);

/* Hands over all samples taken so far, in the calling thread. */
void pf_sampler_flush(void);

/* Gives the events whose sum is a cause other than time, before anyone subscribes to it. */
void pf_sampler_define(enum pf_sample_cause cause, const struct perf_event_attr *terms, size_t count);

struct pf_sampler_status {
    bool by_signal;              /* some thread has been sampled by a timer */
    uint64_t lost;               /* samples that found their ring full */
    unsigned threads_left_out;   /* that could not be sampled at all */
    const char *trouble;         /* why sampling failed, has stopped or misses threads; or NULL */
    const char *decoder_trouble; /* why samples come without addresses, or NULL */
};

struct pf_sampler_status pf_sampler_status(void);

/* Whether samples come with addresses. */
bool pf_sampler_decodes(void);

/* First thing in a new thread. Without it, the thread is found within a twentieth of a second. */
void pf_sampler_thread_started(void);

/* In the child of a fork: nothing is sampled, and nobody is subscribed. */
void pf_sampler_after_fork(void);
