/* A derived event, in PAPI's sense: a weighted sum of native perf events. Nothing here allocates. */
#pragma once

#include "base/event.h"
#include "base/util.h"

#include <linux/perf_event.h>

enum { PF_MAX_TERMS = 8 };

enum pf_event_missing { PF_MISSING_EVENT, PF_MISSING_NAME, PF_MISSING_FORMULA, PF_MISSING_PERMISSION };

/* With no terms, the event cannot be counted here, and `missing` says why. */
struct pf_derived_event {
    size_t term_count;
    struct perf_event_attr terms[PF_MAX_TERMS];
    double weights[PF_MAX_TERMS];
    char name[PF_EVENT_NAME_MAX];
    enum pf_event_missing missing;
    bool reads_zero; /* it read 0 in a test workload that should have triggered it */
};

/* Finds the weights of a PAPI preset's `count` terms, from its kind of derivation and its formula, such as
 * "N0|N1|2|*|+|". Returns false if the preset is no weighted sum, as a ratio is not. */
bool pf_derived_event_weights(const char *derived, const char *postfix, size_t count,
                              double weights[PF_MAX_TERMS]);

/* Some events, such as context switches, occur only in kernel mode and read 0 with exclude_kernel. This
 * clears that flag for them, or removes all terms if that is not permitted. */
void pf_derived_event_include_kernel(struct pf_derived_event *derived);

/* Counts a small workload that triggers every standard event. Returns false if the event reads 0. */
bool pf_derived_event_counts(const struct pf_derived_event *derived);
