/* The page of one run. */
#include "cli/html/cpu_chart.h"
#include "cli/html/pages.h"
#include "cli/html/sections.h"
#include "cli/html/timeline.h"
#include "report/advice.h"

static void fill_line(const void *context, size_t index, struct pf_chart_line *line)
{
    const struct pf_report_thread *thread = &((const struct pf_report_binding *)context)->threads[index];
    pf_format(line->label, sizeof line->label, thread->omp_thread < 0 ? "tid %d" : "thread %d",
              thread->omp_thread < 0 ? thread->tid : thread->omp_thread);
    pf_cpuset_parse(pf_slice_of(thread->cpus), &line->allowed);
    pf_cpuset_parse(pf_slice_of(thread->seen), &line->seen);
    line->node = thread->node;
}

void pf_html_run(FILE *out, const struct pf_report *report, const char *file)
{
    char facts[512];
    struct pf_text text = PF_TEXT(facts);
    pf_text_add(&text, "%s", *report->program ? report->program : "An unnamed program");
    if (report->pid)
        pf_text_add(&text, ", process %d", report->pid);
    if (*report->host && report->rank < 0)
        pf_text_add(&text, " on %s", report->host);
    pf_view_process(report, &text);
    pf_html_begin(out, "run", pf_base_name(*report->program ? report->program : file), facts);
    struct pf_advice advice = pf_report_advice(report);
    if (*advice.message)
        pf_html(out, "<p class=\"callout s0\"><b>Advice</b> %s.</p>\n", advice.message);
    pf_html_tiles(out, report, report->binding.thread_count);
    pf_html_card(out, report, pf_view_processes);
    pf_html_card(out, report, pf_view_memory);
    pf_html_timeline(out, &report->timeline);
    pf_html_card(out, report, pf_view_spots);
    if (pf_html_open(out, report, pf_view_threads)) {
        pf_html_cpu_chart(out, report->binding.thread_count, fill_line, &report->binding);
        pf_html_section_end(out);
    }
    pf_html_card(out, report, pf_view_numa);
    pf_html_card(out, report, pf_view_counts);
    pf_html_card(out, report, pf_view_notes);
    pf_html_end(out);
}
