#include "cli/tune/text.h"

#include "cli/tune/view.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A saved file may hold anything, and a terminal obeys control characters. */
static void print_text(const char *before, const char *text, int width, const char *after)
{
    char *copy = strdup(text);
    if (copy)
        pf_report_make_printable(copy);
    printf("%s%-*s%s", before, width, copy ? copy : "", after);
    free(copy);
}

static void print_figures(const json_t *setting, bool best)
{
    for (const struct pf_tuning_column *column = pf_tuning_columns;
         column < pf_tuning_columns + PF_TUNING_COLUMNS; column++)
        printf(" %*s", column->width, column->spell(setting, column->key).text);
    puts(best ? "  <- best setting" : json_is_true(json_object_get(setting, "dropped")) ? "  dropped" : "");
}

static void print_status(const json_t *setting)
{
    char status[24];
    pf_format(status, sizeof status, "%s", pf_text_in(setting, "status"));
    char *dash = strchr(status, '-');
    if (dash)
        *dash = ' ';
    print_text(" ", status, 0, ": ");
    print_text("", pf_text_in(setting, "reason"), 0, "\n");
}

static void print_table(const json_t *tuning)
{
    const json_t *settings = json_object_get(tuning, "settings");
    const char *best = pf_text_in(json_object_get(tuning, "best"), "name");
    size_t width = strlen("setting");
    for (size_t i = 0; i < json_array_size(settings); i++)
        width = pf_max(width, pf_min(strlen(pf_text_in(json_array_get(settings, i), "name")), 80));
    printf("\nrank  %-*s", (int)width, "setting");
    for (size_t i = 0; i < PF_TUNING_COLUMNS; i++)
        printf(" %*s", pf_tuning_columns[i].width, pf_tuning_heading(tuning, i));
    putchar('\n');
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const json_t *setting = json_array_get(settings, i);
        double rank = pf_number_in(setting, "rank");
        bool fresh = json_is_true(json_object_get(setting, "confirmed"));
        printf("%3s%c", pf_count_cell(setting, "rank").text, fresh ? '*' : ' ');
        print_text("  ", pf_text_in(setting, "name"), (int)width, "");
        if (isnan(rank))
            print_status(setting);
        else
            print_figures(setting, strcmp(pf_text_in(setting, "name"), best) == 0);
    }
    puts("\nFigures are medians, and a speed-up is over the plain runs of the same rounds. * marks fresh "
         "runs alone.");
}

static void print_heading(const json_t *tuning, const json_t *metric)
{
    print_text("Tuning of ", pf_text_in(tuning, "program"), 0, "");
    print_text(" on ", pf_text_in(tuning, "host"), 0, "");
    printf(": %s runs in %s, ", pf_count_cell(tuning, "runs").text,
           pf_duration_cell(tuning, "elapsed_seconds").text);
    if (*pf_text_in(metric, "pattern"))
        print_text("by '", pf_text_in(metric, "pattern"), 0,
                   json_is_true(json_object_get(metric, "higher_is_better")) ? "', where higher is better\n"
                                                                             : "', where lower is better\n");
    else
        puts("by wall time");
}

void pf_tuning_print(const json_t *tuning)
{
    const json_t *metric = json_object_get(tuning, "metric"), *notes = json_object_get(tuning, "notes");
    print_heading(tuning, metric);
    print_table(tuning);
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_string_value(json_array_get(notes, i)))
            print_text("", json_string_value(json_array_get(notes, i)), 0, "\n");
    print_text("\n", pf_text_in(tuning, "conclusion"), 0, "\n");
    if (*pf_text_in(tuning, "profile"))
        print_text("Saved as the program's profile, for 'pagefit run' and preloads: ",
                   pf_text_in(tuning, "profile"), 0, "\n");
    print_text("\n    ", pf_text_in(tuning, "command"), 0, "\n");
}
