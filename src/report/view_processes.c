/* The table of a job's processes. */
#include "report/view.h"
#include "report/words.h"

enum { MOST_ROWS = 8 };
enum { PEAK, LARGE, THREADS, CPUS, COLUMNS };

static void view_row(const struct pf_process_table *table, const struct pf_process_row *row,
                     struct pf_view *view)
{
    static const char *const headings[] = {"peak", "large pages", "threads", "CPUs"};
    static const int widths[] = {10, 11, 7, 6};
    struct pf_word time = {"CPU time"}, words[COLUMNS];
    struct pf_cell cells[COLUMNS];
    struct pf_bar bar;
    char label[16] = "by process", name[96] = "";
    if (row) {
        time = pf_duration_word(row->cpu_ms);
        words[PEAK] = pf_bytes_word(row->peak_bytes);
        words[LARGE] = pf_percent_word(row->large_bytes, row->anonymous_bytes);
        words[THREADS] = pf_count_word(row->threads);
        pf_format(label, sizeof label, "  %d", row->pid);
        struct pf_word signal = pf_signal_word(row->signal);
        const char *state = row->signal                    ? signal.text
                            : row->state == PF_STATE_ENDED ? ""
                                                           : pf_process_state_name(row->state);
        pf_format(name, sizeof name, "%s%s%s", row->program, *state ? ", " : "", state);
        pf_bar_of((double)row->cpu_ms, (double)table->of[0].cpu_ms, 0, &bar);
    }
    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = (struct pf_cell){!row ? headings[i] : i == CPUS ? row->cpus : words[i].text, widths[i]};
    view->draw(view, &(struct pf_row){.label = label,
                                      .figure = time.text,
                                      .words = name,
                                      .bar = row ? &bar : NULL,
                                      .cell_count = COLUMNS,
                                      .cells = cells,
                                      .heads = row ? 0 : table->count});
}

void pf_view_process_table(const struct pf_process_table *table, size_t processes, struct pf_view *view)
{
    if (table->count < 2)
        return;
    size_t shown = view->is_roomy ? table->count : pf_min(table->count, MOST_ROWS);
    view_row(table, NULL, view);
    for (size_t i = 0; i < shown; i++)
        view_row(table, &table->of[i], view);
    if (processes > shown)
        pf_view_row(view, "", "", "and %zu more, with less CPU time", processes - shown);
    char words[128];
    struct pf_text crowding = PF_TEXT(words);
    pf_processes_describe_crowding(table, &crowding);
    if (crowding.length)
        pf_view_row(view, "warning", NULL, "%s", words);
}

void pf_view_processes(const struct pf_report *report, struct pf_view *view)
{
    pf_view_process_table(&report->by_process, report->processes, view);
}
