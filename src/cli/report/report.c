/* pagefit report: shows one saved report as its summary, or merges several. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/html/save.h"
#include "cli/report/findings.h"
#include "cli/report/print.h"
#include "cli/tune/text.h"
#include "report/encode.h"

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

struct files {
    struct pf_merge merge;
    json_t *tunings;
};

static void add(const struct pf_saved *saved, void *context)
{
    struct files *files = context;
    if (saved->report)
        pf_merge_add(&files->merge, saved);
    else
        json_array_append(files->tunings, saved->json);
}

static void show(const struct pf_merge *merge, bool json)
{
    if (merge->count == 1 && json) {
        json_dumpf(merge->rows[0]->json, stdout, PF_REPORT_JSON_FLAGS);
        putchar('\n');
    } else if (merge->count == 1) {
        int error = pf_report_print(merge->first, STDOUT_FILENO);
        if (error && error != -EPIPE)
            pf_die("cannot write the output: %s", strerror(-error));
    } else if (merge->count) {
        (json ? pf_merge_print_json : pf_merge_print_table)(merge);
    }
}

static void show_tunings(const struct files *files, bool json)
{
    size_t count = json_array_size(files->tunings);
    for (size_t i = 0; i < count; i++) {
        if (json)
            json_dumpf(json_array_get(files->tunings, i), stdout, PF_REPORT_JSON_FLAGS);
        else
            pf_tuning_print(json_array_get(files->tunings, i));
        if (json || i + 1 < count || files->merge.count)
            putchar('\n');
    }
    fflush(stdout);
}

int pf_command_report(int argc, char **argv)
{
    (void)argc;
    struct options options = {0};
    char **paths = pf_flags_parse(&pf_report_syntax, argv, &options, NULL).operands;
    const char *page = options.page;
    bool json = options.json;
    if (page && (json || !*page))
        pf_die("--html needs the file to write, and does not go with --json: pagefit report FILE... --html "
               "page.html");
    if (page)
        pf_html_check_path(page);
    if (!*paths)
        pf_die(
            "name the report to show: pagefit report FILE... To save one: pagefit run --report FILE PROGRAM");

    /* One bad file among a job's thousand does not hide the others. */
    struct files files = {{.keeps_json = json}, json_array()};
    bool all_good = true;
    for (; *paths; paths++)
        all_good &= pf_saved_read(*paths, add, &files);
    size_t tunings = json_array_size(files.tunings);
    if ((json || page) && tunings && tunings + files.merge.count > 1)
        pf_die("a tuning cannot be merged with other files, so give %s one at a time",
               json ? "--json" : "--html");
    if (files.merge.count > 1) {
        pf_merge_finish(&files.merge);
        pf_merge_examine(&files.merge);
    }
    if (!page) {
        show_tunings(&files, json);
        show(&files.merge, json);
    } else if (tunings || files.merge.count) {
        pf_html_save(&files.merge, json_array_get(files.tunings, 0), page);
    }
    pf_merge_free(&files.merge);
    json_decref(files.tunings);
    return all_good ? EXIT_SUCCESS : PF_EXIT_FAILURE;
}
