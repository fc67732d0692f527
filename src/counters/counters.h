/* TLB misses and other events through PAPI, for the process and for each thread, dead ones included. */
#pragma once

#include "base/event.h"
#include "base/util.h"
#include "counters/papi.h"

struct pf_count {
    bool available;
    bool inferred; /* it was counted for part of the time, and scaled up */
    uint64_t value;
    const char *event;  /* the native event, or other kernel source, behind the figure; or "" */
    const char *reason; /* why there is no figure, or "" */
};

/* Its strings live as long as the process. */
struct pf_counts {
    size_t count;
    struct pf_count of[PF_MAX_EVENTS];
    char unavailable[PF_EVENT_REASON_MAX]; /* why a basic figure is missing, or "" */
};

/* Asks for all standard events and those in `extra`, a list of PAPI names that must stay in place, and for
 * counts by thread. The caller then announces every new thread (counters/threads.h). Without this call, the
 * basic events are counted, for the process as a whole. */
void pf_counters_setup(const char *extra);

/* Loads PAPI and starts to count, in the threads that exist and those to come. Only the first call acts,
 * and any thread may make it. It must not run inside malloc. */
void pf_counters_start(void);

/* The same, but where it can it takes the kernel's generic events, and saves the milliseconds of loading
 * PAPI. */
void pf_counters_start_quickly(void);

/* When counting began, by pf_os_now_ms; or 0. */
uint64_t pf_counters_started_ms(void);

/* The counts so far, from any thread. Without PAPI, page faults come from getrusage. `abrupt` says that
 * the caller may be a signal handler, so nothing may be allocated or waited for. */
void pf_counters_read(bool abrupt, struct pf_counts *out);

/* After pf_counters_start: the events behind a figure, or NULL if it is not being counted. */
const struct pf_derived_event *pf_counters_event(enum pf_event event);

/* In the child of a fork: forgets the parent's counters without disturbing them. The child counts
 * once it calls pf_counters_start. */
void pf_counters_after_fork_in_child(void);
