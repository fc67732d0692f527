/* Samples which thread accesses which address, about 250 times per second of each thread's CPU time. The
 * worker decodes the instructions around each sample, and passes the result to the subscribers. Where perf
 * events are allowed, the kernel writes samples into a ring buffer and the program sees nothing. Elsewhere a
 * CPU-time timer sends SIGURG. See docs/profiling.md. */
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

    /* The addresses of the loads and stores around `pc`, nearest first, without those relative to the stack
     * pointer. They are computed and never dereferenced, so one may lie outside any mapping. */
    size_t address_count;
    uintptr_t addresses[PF_SAMPLE_MAX_ADDRESSES];

    /* The access that the thread most likely stalled on: its instruction, or 0, and its address, or 0. An
     * access to a fixed address is never chosen. If the index is unknown, as in a gather, the address is
     * merely inside the same array. */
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

/* Delivers all samples taken so far, in the calling thread. */
void pf_sampler_flush(void);

/* Sets the perf events that add up to a cause other than time. Call it before anyone subscribes to that
 * cause. */
void pf_sampler_define(enum pf_sample_cause cause, const struct perf_event_attr *terms, size_t count);

struct pf_sampler_status {
    bool by_signal;              /* some thread has been sampled by a timer */
    uint64_t lost;               /* samples that found their ring full */
    unsigned threads_left_out;   /* that could not be sampled at all */
    const char *trouble;         /* why sampling failed, has stopped or misses threads; or NULL */
    const char *decoder_trouble; /* why samples come without addresses, or NULL */
};

/* The state of sampling, since it first started. */
struct pf_sampler_status pf_sampler_status(void);

/* Whether samples come with addresses. */
bool pf_sampler_decodes(void);

/* First thing in a new thread. Without it, the thread is found within a twentieth of a second. */
void pf_sampler_thread_started(void);

/* In the child of a fork: nothing is sampled, and nobody is subscribed. */
void pf_sampler_after_fork(void);
