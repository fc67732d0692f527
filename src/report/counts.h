/* The counts of a report: their names and their rates. */
#pragma once

#include "base/text.h"
#include "report/report.h"

/* An `event` is an enum pf_event, or follows them if it came from --events. */
static inline size_t pf_report_event_count(const struct pf_report *report)
{
    return PF_EVENT_COUNT + report->counters.extra_count;
}

/* The JSON key of a standard event. */
const char *pf_event_key(enum pf_event event);

const char *pf_report_event_label(const struct pf_report *report, size_t event);

/* Why an event has no count, or "". */
const char *pf_report_event_reason(const struct pf_report *report, size_t event);

/* The whole process, in the form of one of its threads. */
struct pf_report_tally pf_report_total_tally(const struct pf_report *report);

static inline bool pf_tally_has(const struct pf_report_tally *tally, size_t event)
{
    return tally->known >> event & 1;
}

/* Each is negative if it cannot be given. Seconds are those for which the process was counted, so that the
 * threads' rates add up to its own. */
double pf_rate_per_second(const struct pf_report *report, const struct pf_report_tally *tally, size_t event);
double pf_rate_per_1000_instructions(const struct pf_report_tally *tally, size_t event);

/* About three digits: "0.042", "854", "45.1 M". */
struct pf_word pf_rate_word(double rate);

/* "3" for an OpenMP thread, "tid 4711", "40 others" or "uncounted". */
struct pf_word pf_tally_name(const struct pf_report_tally *tally);

/* The share of the cycles in which a page walk for data was under way, from 0 to 1; or -1. */
double pf_walk_share(const struct pf_report_tally *tally);
