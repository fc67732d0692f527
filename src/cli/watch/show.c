#include "cli/watch/show.h"

#include "cli/json_output.h"
#include "report/counts.h"
#include "report/summary.h"
#include "report/words.h"

#include <stdlib.h>
#include <unistd.h>

static size_t free_threads(const struct pf_observation *seen)
{
    size_t count = 0;
    for (size_t i = 0; i < seen->thread_count; i++)
        count += pf_cpuset_count(&seen->threads[i].cpus) > 1 &&
                 pf_cpuset_equal(&seen->threads[i].cpus, &seen->threads[0].cpus);
    return seen->has_openmp && count > 1 && count == seen->thread_count ? count : 0;
}

static void describe_offer(const struct pf_observation *seen, struct pf_text *out)
{
    if (seen->under_pagefit)
        return;
    if (seen->could_be_large >= 16 * PF_MIB)
        pf_text_add(out, "put up to %s more on large pages%s", pf_bytes_word(seen->could_be_large).text,
                    seen->thp_is_off ? ", given a hugetlb pool" : "");
    if (free_threads(seen))
        pf_text_add(out, "%spin its %zu threads", out->length ? ", and " : "", free_threads(seen));
}

static int by_work(const void *left, const void *right)
{
    const struct pf_watched_thread *a = left, *b = right;
    return a->cpu_ms != b->cpu_ms ? (a->cpu_ms < b->cpu_ms) - (a->cpu_ms > b->cpu_ms) : a->tid - b->tid;
}

static int by_tid(const void *left, const void *right)
{
    return ((const struct pf_watched_thread *)left)->tid - ((const struct pf_watched_thread *)right)->tid;
}

static void view_threads(struct pf_observation *seen, size_t most, struct pf_view *view)
{
    size_t shown = pf_min(seen->thread_count, most);
    qsort(seen->threads, seen->thread_count, sizeof seen->threads[0], by_work);
    qsort(seen->threads, shown, sizeof seen->threads[0], by_tid);
    pf_view_row(view, "threads", "CPU time", "%5s  %6s  may use", "busy", "on CPU");
    for (const struct pf_watched_thread *thread = seen->threads; thread < seen->threads + shown; thread++) {
        char label[16], cpus[96];
        struct pf_text list = PF_TEXT(cpus);
        pf_report_add_list(&thread->cpus, &list);
        pf_format(label, sizeof label, "  %d", thread->tid);
        pf_view_row(view, label, pf_duration_word(thread->cpu_ms).text, "%4u%%  %6d  %-7s  %s",
                    thread->busy_percent, thread->last_cpu, cpus, thread->name);
    }
    if (shown < seen->thread_count)
        pf_view_row(view, "", "", "and %zu more, with less CPU time", seen->thread_count - shown);
}

static void view_rates(const struct pf_observation *seen, struct pf_view *view)
{
    static const char *const labels[] = {"DTLB misses", "ITLB misses"};
    const struct pf_watched_rate *rates = seen->rates;
    double faults = rates[PF_EVENT_PAGE_FAULTS].per_second;
    pf_view_row(view, "page faults", pf_count_word(seen->process.page_faults).text, "%s%s",
                faults < 0 ? "" : pf_rate_word(faults).text, faults < 0 ? "" : "/s now");
    if (rates[PF_EVENT_DTLB_MISSES].per_second < 0)
        pf_view_row(view, "TLB misses", NULL, "unavailable: %s", rates[PF_EVENT_DTLB_MISSES].reason);
    for (size_t event = 0; event < PF_COUNT(labels); event++)
        if (rates[event].per_second >= 0)
            pf_view_row(view, labels[event], "", "%s/s now  %s", pf_rate_word(rates[event].per_second).text,
                        rates[event].event);
}

int pf_observation_print(struct pf_observation *seen, size_t most_threads)
{
    struct pf_summary summary = pf_summary_on(STDOUT_FILENO, "");
    struct pf_view *view = &summary.view;
    const struct pf_process_row *process = &seen->process;
    pf_view_row(view, "process", NULL, "%d, %s, %s pagefit: %s of CPU time in %s", process->pid,
                process->program, seen->under_pagefit ? "under" : "not under",
                pf_duration_word(process->cpu_ms).text, pf_duration_word(process->elapsed_ms).text);
    pf_view_memory_use(&seen->memory, view);
    struct pf_bar bar;
    pf_bar_of_pages(&seen->pages, &bar);
    view->draw(view, &(struct pf_row){.label = "pages", .figure = "", .bar = &bar});
    view_rates(seen, view);
    view_threads(seen, most_threads, view);
    pf_view_process_table(&seen->table, seen->processes, view);
    char words[160];
    struct pf_text offer = PF_TEXT(words);
    describe_offer(seen, &offer);
    if (offer.length)
        pf_view_row(view, "advice", NULL, "started by 'pagefit run', pagefit could %s", words);
    else if (!seen->under_pagefit)
        pf_view_row(
            view, "advice", NULL,
            "pagefit could add little: few large mappings are on base pages, and no OpenMP team is unpinned");
    return summary.error;
}

static json_t *rate_json(const struct pf_watched_rate *rate)
{
    return rate->per_second < 0 ? json_null() : pf_json_real(rate->per_second);
}

static json_t *process_json(const struct pf_process_row *row)
{
    return json_pack("{si so sI sI sI sI sI sI so}", "pid", row->pid, "program", pf_json_text(row->program),
                     "elapsed_ms", (json_int_t)row->elapsed_ms, "cpu_ms", (json_int_t)row->cpu_ms,
                     "peak_bytes", (json_int_t)row->peak_bytes, "anonymous_bytes",
                     (json_int_t)row->anonymous_bytes, "large_bytes", (json_int_t)row->large_bytes,
                     "page_faults", (json_int_t)row->page_faults, "cpus", pf_json_text(row->cpus));
}

static json_t *thread_json(const struct pf_watched_thread *thread)
{
    char cpus[4 * PF_MAX_CPUS];
    struct pf_text list = PF_TEXT(cpus);
    pf_cpuset_format(&thread->cpus, &list);
    return json_pack("{si so so si sI si}", "tid", thread->tid, "name", pf_json_text(thread->name), "cpus",
                     pf_json_text(cpus), "last_cpu", thread->last_cpu, "cpu_ms", (json_int_t)thread->cpu_ms,
                     "busy_percent", (int)thread->busy_percent);
}

void pf_observation_print_json(const struct pf_observation *seen)
{
    json_t *pages = json_array(), *threads = json_array(), *processes = json_array(), *rates = json_object();
    for (const struct pf_report_share *share = seen->pages.shares;
         share < seen->pages.shares + seen->pages.share_count; share++)
        json_array_append_new(pages,
                              json_pack("{sI ss sI}", "page_size", (json_int_t)share->page_size, "source",
                                        pf_source_name(share->source), "bytes", (json_int_t)share->bytes));
    for (size_t i = 0; i < seen->thread_count; i++)
        json_array_append_new(threads, thread_json(&seen->threads[i]));
    for (size_t i = 0; i < seen->table.count; i++)
        json_array_append_new(processes, process_json(&seen->table.of[i]));
    for (enum pf_event event = 0; event < (int)PF_BASIC_EVENTS; event++)
        json_object_set_new(rates, pf_event_key(event), rate_json(&seen->rates[event]));
    char words[160];
    struct pf_text offer = PF_TEXT(words);
    describe_offer(seen, &offer);
    json_t *all = process_json(&seen->process);
    json_t *rest = json_pack("{si sb so so so so so so}", "format", 1, "under_pagefit", seen->under_pagefit,
                             "pages", pages, "threads", threads, "per_second", rates, "unavailable",
                             pf_json_text(seen->rates[PF_EVENT_DTLB_MISSES].reason), "by_process", processes,
                             "pagefit_could", pf_json_text(words));
    json_object_update(all, rest);
    json_decref(rest);
    json_dumpf(all, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(all);
}
