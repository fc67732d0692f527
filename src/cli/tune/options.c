/* The command line of `pagefit tune`. */
#include "cli/tune/tuning.h"

#include "cli/allocate.h"
#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/flags.h"
#include "cli/shim.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_ROUNDS = 7, DEFAULT_BUDGET = 600 };

static void read_pattern(void *to, struct pf_given given)
{
    char reason[160];
    struct pf_text why = PF_TEXT(reason);
    if (!pf_pattern_compile(to, given.value, &why))
        pf_die("--%s '%s': %s. Give an extended regular expression, as for grep -E.", given.flag->name,
               given.value, reason);
}

static void read_ignore(void *to, struct pf_given given)
{
    struct pf_tune_request *request = to;
    if (request->pattern_count == PF_TUNE_MAX_PATTERNS)
        pf_die("--ignore can be given at most %d times; join patterns with |", PF_TUNE_MAX_PATTERNS - 1);
    read_pattern(&request->patterns[request->pattern_count++], given);
}

static void read_direction(void *higher_is_better, struct pf_given given)
{
    *(bool *)higher_is_better = strcmp(given.flag->name, "higher") == 0;
}

#define STORE(member) PF_STORE(struct pf_tune_request, member)
#define READ(member, reader) PF_READ(struct pf_tune_request, member, reader)
const struct pf_syntax pf_tune_syntax = {
    .name = "tune",
    .summary = "find the fastest settings for a program, and save them",
    .usage = "[options] [--] PROGRAM [ARGS]",
    .description = "Runs PROGRAM many times: plain, and with the page sizes, sources, regions, bindings and "
                   "placements that this machine has. Then it ranks them, and prints the command line to "
                   "use. PROGRAM may be mpirun.",
    .notes = "The options of 'pagefit run', such as --bind, hold for every setting and are not varied. "
             "Ctrl-C ends the search, and shows what was measured. The status is 1 if nothing could be "
             "compared, and 125 if pagefit fails.",
    .takes_settings = true,
    .takes_command = true,
    .flags =
        {
            {"budget", "TIME", "the time for all runs together, such as 90s, 10m or 2h [10m]", STORE(budget)},
            {"rounds", "N", "the most rounds in one stage of the search [7]", STORE(rounds),
             .most = PF_SEARCH_MAX_STAGE_ROUNDS},
            {"timeout", "TIME", "the time for one run [ten plain runs, plus 10s]", STORE(timeout)},
            {"metric", "REGEX", "compare a number in the output, as in 'time = ([0-9.]+)' [wall time]",
             READ(patterns, read_pattern)},
            {"higher", NULL, "for that number, higher is better", READ(higher_is_better, read_direction)},
            {"lower", NULL, "for that number, lower is better [the default]",
             READ(higher_is_better, read_direction)},
            {"check", NULL, "reject a setting under which the standard output differs", STORE(check)},
            {"ignore", "REGEX", "lines that --check passes over; may be repeated", .read = read_ignore},
            {"save", NULL, "store the result as the program's profile, for later runs", STORE(save)},
            {"program", "PATH", "the program to tune, if a launcher or a script hides it", STORE(program)},
            {"report", "FILE", "also save the result as JSON, for 'pagefit report'", STORE(report)},
            {"json", NULL, "print JSON", STORE(json)},
            {"dry-run", .refusal = "--dry-run is an option of pagefit run alone"},
            {"profile", .refusal = "--profile is an option of pagefit run alone"},
        },
};

/* Reading the flags changes the environment, and the plain program must not see that. */
static char **copy_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **copy = pf_allocate(count + 1, sizeof *copy);
    return memcpy(copy, environ, count * sizeof *copy);
}

static void load_settings(struct pf_tune_request *out)
{
    struct pf_settings *settings = &out->settings;
    for (size_t id = 0; id < PF_OPTION_COUNT; id++)
        if (settings->flags[id].text[0] && id != PF_OPTION_QUIET && id != PF_OPTION_VERBOSE)
            out->fixed[id] = getenv(pf_option_variable(&pf_options[id]).text);
    static struct pf_settings with_profile;
    pf_settings_load(&with_profile, out->command.words + out->command.program_at);
    pf_settings_require_effect(&with_profile);
    out->has_profile = with_profile.profile_program[0];
    pf_environment_set(pf_option_variable(&pf_options[PF_OPTION_PROFILE]).text, "none");
    pf_settings_load(settings, NULL);
    pf_settings_warn();
}

void pf_tune_read_options(int argc, char **argv, struct pf_tune_request *out)
{
    (void)argc;
    pf_shim_leave();
    out->envp = copy_environment();
    out->budget = DEFAULT_BUDGET;
    out->rounds = DEFAULT_ROUNDS;
    out->pattern_count = 1;
    struct pf_arguments arguments = pf_flags_parse(&pf_tune_syntax, argv, out, &out->settings);
    free(arguments.run_options);
    if (out->report && strcmp(out->report, "-") == 0)
        out->report = "/dev/stdout";
    if (out->higher_is_better && !out->patterns[0].typed)
        pf_die("--higher goes with --metric; a wall time is better when lower");
    if (out->pattern_count > 1 && !out->check)
        pf_die("--ignore goes with --check");
    if (!*arguments.operands)
        pf_die("no program to tune. Usage: pagefit tune %s", pf_tune_syntax.usage);
    out->command = pf_command_of(arguments.operands, out->program);
    load_settings(out);
}
