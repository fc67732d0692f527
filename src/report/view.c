#include "report/view.h"

#include "report/words.h"

void pf_view_row(struct pf_view *view, const char *label, const char *figure, const char *format, ...)
{
    char words[768];
    struct pf_text text = PF_TEXT(words);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    view->draw(view, &(struct pf_row){.label = label, .figure = figure, .words = words});
}

void pf_bar_of(double amount, double whole, int shade, struct pf_bar *out)
{
    out->whole = whole;
    out->count = 1;
    out->parts[0] = (struct pf_bar_part){amount, shade, ""};
}

void pf_view_process(const struct pf_report *report, struct pf_text *out)
{
    if (report->rank >= 0)
        pf_text_add(out, ", rank %d", report->rank);
    if (report->rank >= 0 && report->rank_count > 0)
        pf_text_add(out, " of %d", report->rank_count);
    if (report->rank >= 0 && *report->host)
        pf_text_add(out, " on %s", report->host);
    if (report->processes > 1)
        pf_text_add(out, ", the %s of %u processes", report->by_process.count ? "busiest" : "largest",
                    report->processes);
    if (report->signal)
        pf_text_add(out, ", ended by %s", pf_signal_word(report->signal).text);
    if (report->partial)
        pf_text_add(out, ", partial: as it was while running");
}

void pf_view_threads(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_report_binding *binding = &report->binding;
    char words[512];
    struct pf_text text = PF_TEXT(words);
    if (binding->thread_count) {
        pf_report_describe_threads(binding, &text);
        pf_view_row(view, "threads", pf_count_word(binding->thread_count).text, "%s", words);
    }
    if (*binding->reason || (*binding->policy && binding->thread_count))
        pf_view_row(view, "binding", binding->policy, "%s", binding->reason);
}

void pf_view_notes(const struct pf_report *report, struct pf_view *view)
{
    for (const struct pf_note *note = report->notes; note < report->notes + report->note_count; note++)
        if (!note->printed || view->is_roomy)
            pf_view_row(view, note->level == PF_NOTE_INFO ? "note" : pf_note_level_name(note->level), NULL,
                        "%s", note->message);
}
