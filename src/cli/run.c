/* pagefit run: checks the settings, puts them and the shim in the environment, and becomes the program. No
 * parent stays, so the status, the signals and the descriptors are the program's own. */
#include "cli/commands.h"

#include "cli/events_check.h"
#include "cli/flags.h"
#include "cli/plan.h"
#include "cli/program.h"
#include "cli/report/check.h"
#include "cli/shim.h"
#include "config/script.h"
#include "job/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct pf_syntax pf_run_syntax = {
    .name = "run",
    .summary = "run a program on large pages, with its threads bound",
    .usage = "[options] [--] PROGRAM [ARGS]",
    .description = "Runs PROGRAM on large pages with its threads bound, then prints what the kernel gave.",
    .notes = "Defaults are in brackets. Each setting is also a variable (PAGEFIT_KEEP_HEAP=yes) and a line "
             "(keep-heap = yes) in ~/.config/pagefit/pagefit.conf. --no-NAME undoes a switch. The status is "
             "PROGRAM's; or 125 if pagefit fails, 126 if PROGRAM cannot be run, 127 if it is not found.",
    .takes_settings = true,
    .lists_settings = true,
    .takes_command = true,
    .flags = {{"dry-run", NULL,
               "show the settings, their origins and the binding plan; PROGRAM is not run, or needed",
               pf_read_switch, .letter = 'n'}},
};

/* The kernel gives ENOENT for a missing interpreter too, which reads as if the program were missing. */
static _Noreturn void fail_to_execute(const struct pf_program *program, int error)
{
    if (error != ENOENT)
        pf_error("cannot run '%s': %s", program->path, strerror(error));
    else if (strchr(program->binary, '\r'))
        pf_error("cannot run '%s': its #! line ends in CR LF. Save it with Unix line ends.", program->path);
    else
        pf_error("cannot run '%s': its interpreter %s does not exist", program->path,
                 program->loader[0] ? program->loader : program->binary);
    exit(error == ENOENT ? PF_NOT_FOUND : PF_CANNOT_EXECUTE);
}

static void note_barrier(const struct pf_program *program)
{
    char clause[300];
    struct pf_text text = PF_TEXT(clause);
    pf_program_describe_barrier(program, &text);
    pf_note(PF_NOTE_FALLBACK, "preload",
            "%s, so pagefit cannot be preloaded into it: no large pages, binding or report. %s", clause,
            pf_barrier_fix(program->barrier));
}

static int show_dry_run(const struct pf_settings *settings, const struct pf_program *program)
{
    pf_settings_print(settings);
    pf_plan_draw(&settings->config);
    if (program && settings->config.excluded)
        printf("\npagefit would leave %s alone, since %s.\n", program->path, settings->config.excluded);
    return 0;
}

static _Noreturn void execute(const struct pf_program *program, char **command)
{
    pf_debug("running %s", program->path);
    /* execvp hands what the kernel refuses to the shell, which suits a script without #! but no binary. */
    if (program->is_elf)
        execv(program->path, command);
    else
        execvp(program->path, command);
    fail_to_execute(program, errno);
}

static _Noreturn void become(const struct pf_program *program, char **command, const char *shim)
{
    /* A static program never reads LD_PRELOAD, and those that it starts may. The others' loaders would
     * complain of it, or fail. */
    if (program->barrier == PF_BARRIER_NONE || program->barrier == PF_BARRIER_STATIC)
        pf_shim_preload(shim);
    else
        pf_shim_remove();
    if (pf_job_open(program->path) != 0)
        pf_die("there is no memory left for the program's environment");
    execute(program, command);
}

int pf_command_run(int argc, char **argv)
{
    (void)argc;
    static struct pf_settings settings;
    static struct pf_program program;
    bool dry_run = false;
    struct pf_arguments arguments = pf_flags_parse(&pf_run_syntax, argv, &dry_run, &settings);
    free(arguments.run_options);
    const char *name = arguments.operands[0];
    pf_settings_load(&settings, arguments.operands);
    if (!name && !dry_run)
        pf_die("no program to run. Usage: pagefit run [options] [--] PROGRAM [ARGS]");
    if (settings.config.disable && !dry_run) {
        pf_program_require(name, &program);
        execute(&program, arguments.operands);
    }
    pf_plan_check(&settings.config, dry_run);

    char shim[PATH_MAX];
    pf_shim_find(shim);
    if (name)
        pf_program_require(name, &program);
    if (settings.config.report[0])
        pf_check_report_path(settings.config.report, program.path);
    pf_check_events(&settings.config);
    if (program.barrier && !settings.config.excluded)
        note_barrier(&program);
    pf_settings_warn();

    if (dry_run)
        return show_dry_run(&settings, name ? &program : NULL);
    if (program.is_script || !program.is_elf || pf_script_of(arguments.operands))
        pf_settings_share_profile(&settings);
    if (program.has_vendor_openmp)
        pf_plan_export(&settings.config);
    become(&program, arguments.operands, shim);
}
