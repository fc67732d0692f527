/* The counted events, shared by the counters and the reports. */
#pragma once

enum pf_event {
    PF_EVENT_DTLB_MISSES,
    PF_EVENT_ITLB_MISSES,
    PF_EVENT_PAGE_FAULTS,
    PF_EVENT_L1D_MISSES,
    PF_EVENT_CYCLES,
    PF_EVENT_INSTRUCTIONS,
    PF_EVENT_WALK_CYCLES,
    PF_EVENT_COUNT, /* those of --events are numbered from here */
};

/* The event name that is reported when page faults come from getrusage and not from a perf event. */
#define PF_KERNEL_FAULTS "getrusage"

/* How the reason begins on a machine that can count no hardware event. */
#define PF_NO_PMU "this machine has no hardware counters (no PMU)"

enum {
    PF_BASIC_EVENTS = PF_EVENT_PAGE_FAULTS + 1, /* the API counts only these first events */
    PF_MAX_EXTRA_EVENTS = 8,
    PF_MAX_EVENTS = PF_EVENT_COUNT + PF_MAX_EXTRA_EVENTS,
    PF_EXTRA_NAME_MAX = 120,
    PF_EVENT_NAME_MAX = 160,
    PF_EVENT_REASON_MAX = 256,
    PF_MAX_COUNTED_THREADS = 1024, /* counted individually; further threads are summed */
};
