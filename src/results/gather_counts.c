/* The report's counts and times. */
#include "results/gather.h"

#include "counters/counters.h"
#include "counters/threads.h"
#include "job/job.h"
#include "job/settings.h"
#include "os/task_stat.h"
#include "report/words.h"

#include <string.h>

static const char off_reason[] = "counters are off; use --counters count";

static void gather_totals(struct pf_report_counters *out, bool abrupt)
{
    static struct pf_counts counts;
    const struct pf_config *config = pf_settings();
    pf_counters_read(abrupt, &counts);
    bool off = config->counters == PF_COUNTERS_OFF;
    out->missed_ms = pf_counters_started_ms() ? pf_counters_started_ms() - pf_job()->started_ms : 0;
    out->extra_count = 0;
    for (struct pf_slice rest = pf_slice_of(config->events), name; pf_slice_split(&rest, ",", &name);)
        if (name.length)
            pf_format(out->extra_names[out->extra_count++], sizeof out->extra_names[0], "%.*s",
                      PF_SLICE_ARGS(name));
    for (size_t event = 0; event < PF_EVENT_COUNT + out->extra_count; event++) {
        struct pf_count count = counts.of[event < counts.count ? event : PF_EVENT_DTLB_MISSES];
        struct pf_report_counter *to = &out->of[event];
        *to = (struct pf_report_counter){.available = count.available && event < counts.count,
                                         .inferred = count.inferred,
                                         .value = count.value};
        if (to->available)
            pf_format(to->event, sizeof to->event, "%s", count.event);
        else
            pf_format(to->reason, sizeof to->reason, "%s", off ? off_reason : count.reason);
    }
    pf_format(out->unavailable, sizeof out->unavailable, "%s",
              off && !out->dtlb_misses.available ? off_reason : counts.unavailable);
}

static int omp_thread_of(const struct pf_report_binding *binding, int tid)
{
    for (size_t i = 0; tid && i < binding->thread_count; i++)
        if (binding->threads[i].tid == tid)
            return binding->threads[i].omp_thread;
    return -1;
}

/* A thread's figure is of the same event as the total, or is missing. */
static void add_thread(const struct pf_thread_counts *thread, void *context)
{
    struct pf_report *report = context;
    if (report->tallies.count == PF_MAX_COUNTED_THREADS)
        return;
    struct pf_report_tally *tally = &report->tallies.of[report->tallies.count++];
    *tally = (struct pf_report_tally){.omp_thread = omp_thread_of(&report->binding, thread->tid),
                                      .tid = thread->tid,
                                      .threads = thread->threads,
                                      .ended = thread->ended,
                                      .cpu_us = thread->values.cpu_ns / 1000};
    for (size_t event = 0; event < PF_EVENT_COUNT + report->counters.extra_count; event++) {
        const struct pf_report_counter *total = &report->counters.of[event];
        bool from_kernel = strcmp(total->event, PF_KERNEL_FAULTS) == 0;
        if (!total->available ||
            (from_kernel ? thread->values.faults < 0 : thread->values.of[event].error != 0))
            continue;
        tally->known |= 1U << event;
        tally->values[event] = from_kernel ? (uint64_t)thread->values.faults : thread->values.of[event].value;
    }
    if (!thread->threads && !report->partial &&
        (report->counters.dtlb_misses.available ||
         strcmp(report->counters.page_faults.event, PF_KERNEL_FAULTS) != 0))
        pf_note(PF_NOTE_INFO, "uncounted",
                "the counts leave out threads with %s of CPU time: those that ended before counting began, "
                "those that pthread_create did not start, and pagefit's own",
                pf_duration_word(tally->cpu_us / 1000).text);
}

/* The team comes first, by number. The others keep the order of their birth. */
static void sort_tallies(struct pf_report_tallies *tallies)
{
    for (size_t i = 1; i < tallies->count; i++) {
        struct pf_report_tally moved = tallies->of[i];
        size_t at = i;
        for (; at && (unsigned)tallies->of[at - 1].omp_thread > (unsigned)moved.omp_thread; at--)
            tallies->of[at] = tallies->of[at - 1];
        tallies->of[at] = moved;
    }
}

/* getrusage's peak would include that of the program which executed this one. */
static void gather_usage(struct pf_report_usage *out)
{
    struct pf_task_stat stat;
    if (pf_program_stat(&stat) == 0)
        *out = (struct pf_report_usage){true, stat.user_ms, stat.system_ms, pf_os_peak_bytes(0)};
}

void pf_gather_counts(struct pf_report *report, bool abrupt)
{
    gather_totals(&report->counters, abrupt);
    report->tallies.count = 0;
    pf_counters_each_thread(add_thread, report);
    sort_tallies(&report->tallies);
    gather_usage(&report->usage);
}
