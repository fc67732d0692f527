#include "report/summary.h"

#include "report/advice.h"
#include "report/words.h"

#include <string.h>

enum { LABEL = 12, FIGURE = 10 };

/* `text` has room for a newline. */
static void print_line(struct pf_summary *summary, const struct pf_text *text)
{
    pf_report_make_printable(text->data);
    text->data[text->length] = '\n';
    if (!summary->error)
        summary->error = pf_write_all(summary->fd, text->data, text->length + 1);
}

/* A label may run over its column. */
static void print_row(struct pf_view *view, const struct pf_row *row)
{
    struct pf_summary *summary = (struct pf_summary *)view;
    char line[1024];
    struct pf_text text = pf_text_on(line, sizeof line - 1);
    int length = (int)strlen(row->label);
    pf_text_add(&text, "%s%-*s", summary->prefix, LABEL - 1, row->label);
    const char *separator = row->figure ? "  " : " ";
    if (row->figure)
        pf_text_add(&text, " %*s",
                    length < LABEL            ? FIGURE
                    : length < LABEL + FIGURE ? LABEL + FIGURE - 1 - length
                                              : 0,
                    row->figure);
    for (size_t i = 0; i < row->cell_count; i++)
        pf_text_add(&text, "  %*s", row->cells[i].width, row->cells[i].text);
    for (size_t i = 0; row->bar && i < row->bar->count && row->bar->parts[i].words[0]; i++)
        pf_text_add(&text, "%s%s", i ? ", " : separator, row->bar->parts[i].words);
    bool has_legend = row->bar && row->bar->count && row->bar->parts[0].words[0];
    if (row->words && *row->words)
        pf_text_add(&text, "%s%s", has_legend ? "" : separator, row->words);
    print_line(summary, &text);
}

struct pf_summary pf_summary_on(int fd, const char *prefix)
{
    return (struct pf_summary){.view = {.draw = print_row}, .prefix = prefix, .fd = fd};
}

static void print_heading(const struct pf_report *report, struct pf_summary *summary)
{
    char line[512];
    struct pf_text text = pf_text_on(line, sizeof line - 1);
    pf_text_add(&text, "pagefit: summary%s%s", *report->program ? " of " : "", pf_base_name(report->program));
    pf_view_process(report, &text);
    if (report->elapsed_ms)
        pf_text_add(&text, ", after %s", pf_duration_word(report->elapsed_ms).text);
    print_line(summary, &text);
}

int pf_report_print(const struct pf_report *report, int fd)
{
    static pf_section *const sections[] = {pf_view_memory, pf_view_threads,   pf_view_numa, pf_view_counts,
                                           pf_view_spots,  pf_view_processes, pf_view_notes};
    struct pf_summary summary = pf_summary_on(fd, "pagefit:   ");
    print_heading(report, &summary);
    for (size_t i = 0; i < PF_COUNT(sections); i++)
        sections[i](report, &summary.view);
    struct pf_advice advice = pf_report_advice(report);
    if (*advice.message)
        pf_view_row(&summary.view, "advice", NULL, "%s", advice.message);
    return summary.error;
}
