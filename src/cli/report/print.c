#include "cli/report/print.h"

#include "cli/allocate.h"
#include "report/counts.h"
#include "report/encode.h"
#include "report/fields.h"
#include "report/summary.h"
#include "report/words.h"

#include <string.h>

enum { NAME, HOST, FIRST_FIGURE, CPUS = FIRST_FIGURE + PF_METRIC_COUNT, COLUMNS };

struct line {
    char cells[COLUMNS][280];
};

static const char *heading_of(int column)
{
    return column == NAME   ? "rank"
           : column == HOST ? "host"
           : column == CPUS ? "CPUs"
                            : pf_metric_headings[column - FIRST_FIGURE];
}

/* Line `index` of the table's body, whose last is the total. A cell with nothing to show has "-". */
static void fill_line(const struct pf_merge *merge, size_t index, struct line *out)
{
    const struct pf_merge_row *row = index < merge->count ? merge->rows[index] : NULL;
    *out = (struct line){{"total"}};
    for (int metric = 0; metric < PF_METRIC_COUNT; metric++)
        pf_format(out->cells[FIRST_FIGURE + metric], sizeof out->cells[0], "%s",
                  pf_figure_word(row ? &row->figures : &merge->total_figures, metric).text);
    if (!row)
        return;
    if (row->rank >= 0)
        pf_format(out->cells[NAME], sizeof out->cells[0], "%d", row->rank);
    else
        pf_format(out->cells[NAME], sizeof out->cells[0], "%s", row->name);
    pf_format(out->cells[HOST], sizeof out->cells[0], "%s", row->host);
    struct pf_text text = PF_TEXT(out->cells[CPUS]);
    pf_report_add_list(&row->allowed, &text);
}

/* A column that no line has a value for gets no width, and is left out. */
static void measure_columns(const struct pf_merge *merge, int widths[COLUMNS])
{
    for (size_t i = 0; i <= merge->count; i++) {
        struct line line;
        fill_line(merge, i, &line);
        for (int column = 0; column < COLUMNS; column++) {
            const char *cell = line.cells[column];
            size_t width = pf_max(strlen(cell), strlen(heading_of(column)));
            if (*cell && strcmp(cell, "-") != 0)
                widths[column] = (int)pf_max((size_t)widths[column], width);
        }
    }
}

static void print_line(const struct line *line, const int widths[COLUMNS], bool odd)
{
    char buffer[sizeof *line + 64];
    struct pf_text text = PF_TEXT(buffer);
    for (int column = 0; column < COLUMNS; column++) {
        bool is_figure = column >= FIRST_FIGURE && column < CPUS;
        if (widths[column])
            pf_text_add(&text, "%*s  ", is_figure ? widths[column] : -widths[column], line->cells[column]);
    }
    if (odd)
        pf_text_add(&text, "<- odd");
    while (text.length && buffer[text.length - 1] == ' ')
        buffer[--text.length] = '\0';
    puts(buffer);
}

static void print_totals(const struct pf_merge *merge)
{
    const struct pf_report *total = merge->total;
    putchar('\n');
    fflush(stdout);
    struct pf_summary summary = pf_summary_on(fileno(stdout), "");
    pf_view_memory(total, &summary.view);
    pf_view_numa(total, &summary.view);
    pf_view_spots(total, &summary.view);
    for (size_t event = PF_BASIC_EVENTS; event < pf_report_event_count(total); event++)
        if (total->counters.of[event].available)
            printf("%s: %s%s in all\n", pf_report_event_label(total, event),
                   total->counters.of[event].inferred ? "about " : "",
                   pf_count_word(total->counters.of[event].value).text);
    bool inferred = false;
    for (int metric = 0; metric < PF_METRIC_COUNT; metric++)
        inferred |= merge->total_figures.of[metric].inferred;
    if (inferred)
        puts("A figure with ~ is inferred.");
    if (*total->counters.unavailable)
        printf("Some counts are unavailable: %s\n", total->counters.unavailable);
}

static void print_findings(const json_t *findings)
{
    enum { SHOWN_OF_A_KIND = 8 };
    const char *last_kind = "";
    size_t of_kind = 0, hidden = 0;
    printf("\n%s\n", json_array_size(findings) ? "What stands out:" : "Nothing stands out.");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *kind = json_string_value(json_object_get(finding, "kind"));
        of_kind = strcmp(kind, last_kind) == 0 ? of_kind + 1 : 1;
        last_kind = kind;
        if (of_kind <= SHOWN_OF_A_KIND)
            printf("  %s\n", json_string_value(json_object_get(finding, "message")));
        else
            hidden++;
    }
    if (hidden)
        printf("  and %zu more of the same kinds, which --json lists\n", hidden);
}

void pf_merge_print_table(const struct pf_merge *merge)
{
    int widths[COLUMNS] = {0};
    measure_columns(merge, widths);
    struct line line;
    for (int column = 0; column < COLUMNS; column++)
        pf_format(line.cells[column], sizeof line.cells[column], "%s", heading_of(column));
    if (merge->rows[merge->count - 1]->rank < 0)
        pf_format(line.cells[NAME], sizeof line.cells[NAME], "file");
    print_line(&line, widths, false);
    for (size_t i = 0; i <= merge->count; i++) {
        fill_line(merge, i, &line);
        print_line(&line, widths, i < merge->count && merge->rows[i]->odd);
    }
    print_totals(merge);
    print_findings(merge->findings);
}

void pf_merge_print_json(const struct pf_merge *merge)
{
    static const char *const summed[] = {"format",    "version",   "regions",  "threads",
                                         "placement", "migration", "counters", "profile",
                                         "usage",     "memory",    "saved"};
    json_t *total = pf_need(pf_encode(pf_report_fields, merge->total)), *json = json_object(),
           *reports = json_array(), *odd = json_array();
    for (size_t i = 0; i < PF_COUNT(summed); i++)
        json_object_set(json, summed[i], json_object_get(total, summed[i]));
    for (size_t i = 0; i < merge->count; i++) {
        const struct pf_merge_row *row = merge->rows[i];
        json_object_set_new(row->json, "file", json_string(row->file));
        json_array_append(reports, row->json);
        if (row->odd && row->rank >= 0)
            json_array_append_new(odd, json_integer(row->rank));
    }
    json_t *rest = pf_need(json_pack("{so ss? sO so}", "odd_ranks", odd, "missing_ranks",
                                     merge->missing_ranks, "findings", merge->findings, "reports", reports));
    json_object_update(json, rest);
    json_decref(rest);
    json_dumpf(json, stdout, PF_REPORT_JSON_FLAGS);
    putchar('\n');
    json_decref(json);
    json_decref(total);
}
