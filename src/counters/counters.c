#include "counters/counters.h"

#include "base/log.h"
#include "base/thread_state.h"
#include "counters/generic.h"
#include "counters/papi_probe.h"
#include "counters/reason.h"
#include "counters/threads.h"
#include "os/process.h"
#include "os/task_stat.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { IDLE, STARTING, STARTED };
static atomic_int phase;
static atomic_uint_least64_t started_ms;

static size_t standard_count = PF_BASIC_EVENTS, event_count = PF_BASIC_EVENTS;
static const char *extra_names = "";

/* The starting thread writes these, and nobody reads them before STARTED. A forked child keeps `papi`. */
static bool chosen;
static struct pf_papi_result papi;
static int errors[PF_MAX_EVENTS];
static char why_not_open[PF_MAX_EVENTS][PF_EVENT_REASON_MAX];

static const char few_descriptors[] =
    "too few descriptors are free to count every thread. Raise the limit: ulimit -n";

void pf_counters_setup(const char *extra)
{
    standard_count = event_count = PF_EVENT_COUNT;
    extra_names = extra;
    for (struct pf_slice rest = pf_slice_of(extra), name; pf_slice_split(&rest, ",", &name);)
        event_count += name.length && event_count < PF_MAX_EVENTS;
    pf_counted_threads_enable();
}

static void explain_error(const struct pf_perf_access *access, size_t event)
{
    struct pf_text text = PF_TEXT(why_not_open[event]);
    if (errors[event] == -ENOTSUP || access->software_error)
        pf_counters_explain(access, &papi, event, &text);
    else if (errors[event] == -EMFILE)
        pf_text_add(&text, "%s", few_descriptors);
    else
        pf_text_add(&text, "the kernel refused %s: %s", papi.events[event].name,
                    pf_error_text(-errors[event]));
}

/* The launcher refuses these, so only a bare preload gets here. */
static void warn_of_unknown_names(void)
{
    size_t event = standard_count;
    for (struct pf_slice rest = pf_slice_of(extra_names), name;
         event < event_count && pf_slice_split(&rest, ",", &name); event++) {
        char topic[24];
        pf_format(topic, sizeof topic, "event-%zu", event - standard_count);
        if (papi.events[event].missing == PF_MISSING_NAME)
            pf_note(PF_NOTE_WARNING, topic, "%.*s is not counted: %s.", PF_SLICE_ARGS(name),
                    why_not_open[event]);
    }
}

/* Whoever names events, or defines them in PAPI's file, wants PAPI. */
static void choose(bool skip_papi)
{
    /* A forked child may have inherited half a choice. */
    memset(&papi, 0, sizeof papi);
    if (skip_papi && event_count == standard_count && !secure_getenv("PAPI_CSV_EVENT_FILE"))
        papi.state = PF_PAPI_SKIPPED;
    else
        pf_papi_fetch(standard_count, extra_names, &papi);
    pf_generic_choose(standard_count, papi.events);
}

static void start(bool skip_papi)
{
    struct pf_perf_access access;
    pf_perf_access_probe(&access);
    if (!access.software_error && !chosen) {
        choose(skip_papi);
        chosen = true;
    }
    pf_counted_threads_begin(papi.events, event_count, errors);
    for (size_t event = 0; event < event_count; event++)
        if (errors[event])
            explain_error(&access, event);
    warn_of_unknown_names();
}

/* A second caller does not wait: it may hold the dynamic linker's lock, which the first one needs. */
static void start_once(bool skip_papi)
{
    int idle = IDLE;
    if (!atomic_compare_exchange_strong(&phase, &idle, STARTING))
        return;
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    started_ms = pf_os_now_ms();
    start(skip_papi);
    atomic_store(&phase, STARTED);
    pf_thread_state_restore(&state);
}

void pf_counters_start(void)
{
    start_once(false);
}

void pf_counters_start_quickly(void)
{
    start_once(true);
}

uint64_t pf_counters_started_ms(void)
{
    return started_ms;
}

/* Why there is no figure, or "". */
static const char *reason_for(size_t event, const struct pf_event_value *count)
{
    if (errors[event])
        return why_not_open[event];
    if (count->error == -EBADF)
        return "the program closed the counters' descriptors";
    if (count->error == -EAGAIN)
        return "the counters of a program with one thread can be read here only when it ends";
    if (count->error == -EBUSY)
        return "other users of the hardware counters left none free";
    if (count->error == -EMFILE || pf_counted_threads_missed_one())
        return few_descriptors;
    if (count->error)
        return "the kernel refused to count one of the threads";
    if (!count->value && papi.events[event].reads_zero)
        return "the event opens but always reads 0, as it does in an emulated CPU";
    return "";
}

static void sum_sets(struct pf_event_values *sum)
{
    const struct pf_event_set *set = NULL;
    struct pf_event_values part;
    for (size_t i = 0; (set = pf_event_set_at(i)); i++)
        if (pf_event_set_read(set, &part))
            pf_event_values_add(sum, &part);
}

/* The wait has an end, for the reason given at pf_counters_start. */
static int settled_phase(bool abrupt)
{
    enum { PAUSES = 2000, PAUSE_NS = 1000000 };
    for (int i = 0; !abrupt && i < PAUSES && atomic_load(&phase) == STARTING; i++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    return atomic_load(&phase);
}

void pf_counters_read(bool abrupt, struct pf_counts *out)
{
    static const char not_begun[] = "this process was not counted, as shells and helpers are not. To count a "
                                    "program, put pagefit run right before it";
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    memset(out, 0, sizeof *out);
    if (abrupt)
        pf_event_sets_limit_waits();
    bool started = settled_phase(abrupt) == STARTED;
    struct pf_event_values sum = {0};
    if (started)
        sum_sets(&sum);
    out->count = event_count;
    for (size_t event = 0; event < event_count; event++) {
        const struct pf_event_value *count = &sum.of[event];
        const char *reason = started ? reason_for(event, count) : not_begun;
        if (!*reason)
            out->of[event] =
                (struct pf_count){true, count->inferred, count->value, papi.events[event].name, ""};
        else if (event == PF_EVENT_PAGE_FAULTS)
            out->of[event] = (struct pf_count){true, false, pf_program_faults(), PF_KERNEL_FAULTS, ""};
        else
            out->of[event] = (struct pf_count){.event = "", .reason = reason};
        if (event < PF_BASIC_EVENTS && !*out->unavailable)
            pf_format(out->unavailable, sizeof out->unavailable, "%s", out->of[event].reason);
    }
    pf_thread_state_restore(&state);
}

const struct pf_derived_event *pf_counters_event(enum pf_event event)
{
    bool counted = atomic_load(&phase) == STARTED && !errors[event] && !papi.events[event].reads_zero;
    return counted ? &papi.events[event] : NULL;
}

void pf_counters_after_fork_in_child(void)
{
    int saved = errno;
    pf_counted_threads_after_fork();
    started_ms = 0;
    atomic_store(&phase, IDLE);
    errno = saved;
}
