/* pagefit doctor: gathers the facts, finds the gaps, and prints both. */
#include "base/log.h"
#include "cli/commands.h"
#include "cli/doctor/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: pagefit doctor [--json] [--] [PROGRAM]\n"
    "Show what this machine offers a job, and the command that fixes each gap. With PROGRAM, add what\n"
    "pagefit can do for it. Nothing is changed, and PROGRAM is not run.\n"
    "\n"
    "  --json   print JSON\n";

struct options {
    bool json;
    const char *program; /* or NULL */
};

static struct options read_options(char **argv)
{
    struct options options = {0};
    bool takes_flags = true;
    for (const char *word; (word = *++argv);) {
        if (!takes_flags || word[0] != '-') {
            if (options.program)
                pf_die("doctor takes one program and none of its arguments, so leave out '%s'", word);
            options.program = word;
        } else if (strcmp(word, "--") == 0) {
            takes_flags = false;
        } else if (strcmp(word, "--json") == 0) {
            options.json = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            exit(fputs(help, stdout) < 0);
        } else {
            pf_die("doctor does not take '%s'; see 'pagefit doctor --help'", word);
        }
    }
    return options;
}

int pf_command_doctor(int argc, char **argv)
{
    static struct pf_doctor_machine machine;
    static struct pf_doctor_program program;
    static struct pf_gaps gaps;
    (void)argc;
    struct options options = read_options(argv);

    pf_doctor_read_settings(&machine.settings);
    int error =
        options.program ? pf_doctor_read_program(options.program, &machine.settings.sizes, &program) : 0;
    if (error) {
        pf_error("cannot examine '%s': %s. Name a program that you can run, as in ./app.", options.program,
                 strerror(-error));
        return error == -ENOENT ? 127 : 126;
    }
    pf_doctor_run_trials(&machine.settings.sizes, &machine.trials);
    pf_doctor_find_gaps(&machine, &gaps);
    json_t *settings = pf_doctor_options(options.program);
    (options.json ? pf_doctor_print_json : pf_doctor_print_text)(&machine, &gaps,
                                                                 options.program ? &program : NULL, settings);
    json_decref(settings);
    return 0;
}
