#include "report/report.h"

#include "report/advice.h"
#include "report/counts.h"
#include "report/hot_spots.h"
#include "report/words.h"

static void print_heading(const struct pf_report *report, struct pf_rows *out)
{
    char line[512];
    struct pf_text text = PF_TEXT(line);
    pf_text_add(&text, "summary");
    if (*report->program)
        pf_text_add(&text, " of %s", pf_base_name(report->program));
    if (report->rank >= 0) {
        pf_text_add(&text, ", rank %d", report->rank);
        if (report->rank_count > 0)
            pf_text_add(&text, " of %d", report->rank_count);
        if (*report->host)
            pf_text_add(&text, " on %s", report->host);
    }
    if (report->processes > 1)
        pf_text_add(&text, ", the largest of %u processes", report->processes);
    if (report->elapsed_ms)
        pf_text_add(&text, ", after %s", pf_duration_word(report->elapsed_ms).text);
    pf_print_row(out, "", "%s", line);
}

static void print_region(const struct pf_report_region *region, struct pf_rows *out)
{
    char line[512];
    struct pf_text text = PF_TEXT(line);
    pf_report_describe_pages(region, &text);
    pf_print_row(out, pf_report_region_name(region), "%10s  %s",
                 pf_bytes_word(pf_report_resident_bytes(region)).text, line);
    text = PF_TEXT(line);
    pf_report_describe_use(region, &text);
    if (text.length)
        pf_print_row(out, " ", "%10s  %s", "", line);
}

static void print_threads(const struct pf_report_binding *binding, struct pf_rows *out)
{
    char line[512];
    struct pf_text text = PF_TEXT(line);
    if (binding->thread_count) {
        pf_report_describe_threads(binding, &text);
        pf_print_row(out, "threads", "%10zu  %s", binding->thread_count, line);
    }
    if (*binding->reason)
        pf_print_row(out, "binding", "%10s  %s", binding->policy, binding->reason);
    else if (*binding->policy && binding->thread_count)
        pf_print_row(out, "binding", "%10s", binding->policy);
}

int pf_report_print(const struct pf_report *report, int fd)
{
    struct pf_rows output = {.fd = fd}, *out = &output;
    print_heading(report, out);
    if (*report->regions_unavailable)
        pf_print_row(out, "memory", "unavailable: %s", report->regions_unavailable);
    else
        for (size_t i = 0; i < report->region_count; i++)
            print_region(&report->regions[i], out);
    print_threads(&report->binding, out);
    pf_report_print_placement(&report->placement, out);
    pf_report_print_migration(&report->migration, out);
    pf_report_print_counts(report, out);
    pf_report_print_spots(&report->hot_spots, out);
    for (size_t i = 0; i < report->note_count; i++) {
        const struct pf_note *note = &report->notes[i];
        if (!note->printed)
            pf_print_row(out, note->level == PF_NOTE_INFO ? "note" : pf_note_level_name(note->level), "%s",
                         note->message);
    }
    pf_print_row(out, "advice", "%s", pf_report_advice(report).message);
    return output.error;
}
