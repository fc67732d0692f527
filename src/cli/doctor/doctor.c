/* pagefit doctor: gathers the facts, finds the gaps, and prints both. */
#include "base/log.h"
#include "cli/commands.h"
#include "cli/doctor/print.h"
#include "cli/flags.h"

#include <errno.h>
#include <string.h>

const struct pf_syntax pf_doctor_syntax = {
    .name = "doctor",
    .summary = "show what this machine has for a job, and how to fix what it lacks",
    .usage = "[--json] [--] [PROGRAM]",
    .description = "Shows what this machine has for a job, the settings in force, and the command that fixes "
                   "each gap. With PROGRAM, it adds what pagefit can do for that program. Nothing is "
                   "changed, and PROGRAM is not run.",
    .flags = {{"json", NULL, "print JSON", .read = pf_read_switch}},
};

int pf_command_doctor(int argc, char **argv)
{
    static struct pf_doctor_machine machine;
    static struct pf_doctor_program program;
    static struct pf_gaps gaps;
    (void)argc;
    bool json = false;
    char **operands = pf_flags_parse(&pf_doctor_syntax, argv, &json, NULL).operands;
    const char *name = operands[0];
    if (name && operands[1])
        pf_die("doctor takes one program and none of its arguments, so leave out '%s'", operands[1]);

    pf_doctor_read_settings(&machine.settings);
    int error = name ? pf_doctor_read_program(name, &machine.settings.sizes, &program) : 0;
    if (error) {
        pf_error("cannot examine '%s': %s. Name a program that you can run, as in ./app.", name,
                 strerror(-error));
        return error == -ENOENT ? 127 : 126;
    }
    pf_doctor_run_trials(&machine.settings.sizes, &machine.trials);
    pf_doctor_find_gaps(&machine, &gaps);
    json_t *settings = pf_doctor_options(name);
    (json ? pf_doctor_print_json : pf_doctor_print_text)(&machine, &gaps, name ? &program : NULL, settings);
    json_decref(settings);
    return 0;
}
