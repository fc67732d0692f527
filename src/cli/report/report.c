/* pagefit report: shows one saved report as its summary, or merges several. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/html/save.h"
#include "cli/report/merge.h"
#include "cli/tune/text.h"
#include "report/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct options {
    bool json;
    const char *page;
};

const struct pf_syntax pf_report_syntax = {
    .name = "report",
    .summary = "show a saved report, or merge those of an MPI job",
    .usage = "[--json | --html OUT] FILE...",
    .description =
        "Shows the report that 'pagefit run --report FILE' saved. Given several, such as those of an MPI "
        "job's ranks, it sets them side by side, adds them up, and points out the odd one. A FILE of - is "
        "standard input. A FILE may also be the result of 'pagefit tune --report FILE'.",
    .flags =
        {
            {"json", NULL, "print JSON, which this command can read again", PF_STORE(struct options, json)},
            {"html", "OUT",
             "the file to write: one page with charts, which needs no other file and no network",
             PF_STORE(struct options, page)},
        },
};

static void show(const struct pf_saved_list *list, bool json)
{
    if (list->count == 1 && json) {
        json_dumpf(list->items[0].json, stdout, PF_REPORT_JSON_FLAGS);
        putchar('\n');
    } else if (list->count == 1) {
        int error = pf_report_print(list->items[0].report, STDOUT_FILENO);
        if (error && error != -EPIPE)
            pf_die("cannot write the output: %s", strerror(-error));
    } else if (list->count) {
        struct pf_merge merge;
        pf_merge_build(list, &merge);
        (json ? pf_merge_print_json : pf_merge_print_table)(&merge);
        pf_merge_free(&merge);
    }
}

static void show_tunings(const struct pf_saved_list *list, bool json)
{
    size_t count = json_array_size(list->tunings);
    if (json && count && count + list->count > 1)
        pf_die("a tuning cannot be merged with other files, so give --json one at a time");
    for (size_t i = 0; i < count; i++) {
        if (json)
            json_dumpf(json_array_get(list->tunings, i), stdout, PF_REPORT_JSON_FLAGS);
        else
            pf_tuning_print(json_array_get(list->tunings, i));
        if (json || i + 1 < count || list->count)
            putchar('\n');
    }
    fflush(stdout);
}

int pf_command_report(int argc, char **argv)
{
    (void)argc;
    struct options options = {0};
    char **files = pf_flags_parse(&pf_report_syntax, argv, &options, NULL).operands;
    const char *page = options.page;
    bool json = options.json;
    if (page && (json || !*page))
        pf_die("--html needs the file to write, and does not go with --json: pagefit report FILE... --html "
               "page.html");
    if (page)
        pf_html_check_path(page);
    if (!*files)
        pf_die(
            "name the report to show: pagefit report FILE... To save one: pagefit run --report FILE PROGRAM");

    /* One bad file among a job's thousand does not hide the others. */
    struct pf_saved_list list = {0};
    bool all_good = true;
    for (; *files; files++)
        all_good &= pf_saved_read(&list, *files);
    pf_saved_sort(&list);
    if (page) {
        pf_html_save(&list, page);
    } else {
        show_tunings(&list, json);
        show(&list, json);
    }
    pf_saved_free(&list);
    return all_good ? EXIT_SUCCESS : PF_EXIT_FAILURE;
}
