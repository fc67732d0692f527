/* How one figure is made of the kernel's events. Nothing here allocates. */
#pragma once

#include "base/event.h"
#include "base/util.h"

#include <linux/perf_event.h>

enum { PF_MAX_TERMS = 8 };

enum pf_event_missing { PF_MISSING_EVENT, PF_MISSING_NAME, PF_MISSING_FORMULA, PF_MISSING_PERMISSION };

/* A figure is the weighted sum of its terms. With none, it cannot be counted here, for want of `missing`. */
struct pf_derived_event {
    size_t term_count;
    struct perf_event_attr terms[PF_MAX_TERMS];
    double weights[PF_MAX_TERMS];
    char name[PF_EVENT_NAME_MAX];
    enum pf_event_missing missing;
    bool reads_zero; /* it read 0 in a trial that should have caused it */
};

/* Finds the weights of a PAPI preset's `count` terms, from its kind of derivation and its formula, such as
 * "N0|N1|2|*|+|". Returns false if the preset is no weighted sum, as a ratio is not. */
bool pf_derived_event_weights(const char *derived, const char *postfix, size_t count,
                              double weights[PF_MAX_TERMS]);

/* Some events, such as context switches, happen only in the kernel, and would read 0 with it left out. This
 * takes it in for those, or empties the recipe if that is not allowed. */
void pf_derived_event_include_kernel(struct pf_derived_event *derived);

/* Counts a piece of work that causes every standard event. Returns false if the recipe then reads 0. */
bool pf_derived_event_counts(const struct pf_derived_event *derived);
