#include "cli/watch/tlb_rates.h"

#include "counters/generic.h"
#include "counters/perf_counter.h"
#include "counters/reason.h"

#include <errno.h>
#include <string.h>

enum { TLB_EVENTS = PF_EVENT_ITLB_MISSES + 1, MOST_TERMS = 3 };

static struct pf_papi_result choice;
static int errors[TLB_EVENTS];
static size_t open_count;
static struct opened {
    size_t event;
    struct pf_perf_counter counter;
} opened[PF_REPORT_MAX_THREADS * MOST_TERMS];

void pf_tlb_rates_start(const struct pf_observation *of)
{
    pf_generic_choose(TLB_EVENTS, choice.events);
    open_count = 0;
    for (size_t event = 0; event < TLB_EVENTS; event++) {
        const struct pf_derived_event *derived = &choice.events[event];
        errors[event] = derived->term_count ? 0 : -ENOTSUP;
        for (size_t i = 0;
             i < of->thread_count * derived->term_count && !errors[event] && open_count < PF_COUNT(opened);
             i++) {
            opened[open_count].event = event;
            int error = pf_perf_counter_open(&derived->terms[i % derived->term_count],
                                             of->threads[i / derived->term_count].tid, false,
                                             &opened[open_count].counter);
            open_count += !error;
            errors[event] = error == -ESRCH ? 0 : error;
        }
    }
}

static void explain(int error, struct pf_text *out)
{
    struct pf_perf_access access;
    pf_perf_access_probe(&access);
    if (error != -ENOTSUP)
        pf_text_add(out, "the kernel refused to count its threads: %s", strerror(-error));
    else if (access.software_error || access.hardware_error)
        pf_counters_explain(&access, &choice, 0, out);
    else
        pf_text_add(out, "the kernel has no generic event for them on this CPU");
}

void pf_tlb_rates_stop(struct pf_observation *out)
{
    double counts[TLB_EVENTS] = {0};
    for (const struct opened *one = opened; one < opened + open_count; one++) {
        struct pf_perf_reading reading;
        if (pf_perf_counter_read(&one->counter, &reading) == 0 && reading.running_ns)
            counts[one->event] +=
                (double)reading.count * (double)reading.enabled_ns / (double)reading.running_ns;
        pf_perf_counter_close(&one->counter);
    }
    for (size_t event = 0; event < TLB_EVENTS; event++) {
        struct pf_watched_rate *rate = &out->rates[event];
        struct pf_text reason = PF_TEXT(rate->reason);
        rate->per_second = errors[event] ? -1 : counts[event] * 1000 / (double)out->look_ms;
        pf_format(rate->event, sizeof rate->event, "%s", choice.events[event].name);
        if (errors[event])
            explain(errors[event], &reason);
    }
}
