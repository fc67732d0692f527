#include "cli/settings.h"

#include "cli/environment.h"
#include "cli/program.h"
#include "config/reading.h"
#include "config/script.h"
#include "config/warned.h"
#include "job/machine_checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file of the program whose settings were loaded last, or "". */
static char executable[PATH_MAX];

static void die_if_bad(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    const struct pf_settings *settings = reading->context;
    if (settings && settings->on_problem)
        settings->on_problem(settings->context, message);
    else if (kind != PF_PROBLEM_IGNORED)
        pf_die("%s", message);
}

static struct pf_reading strict_reading(struct pf_config *out, const char *program)
{
    struct pf_reading reading = pf_reading_of(out, environ, program, &pf_machine_checks);
    reading.on_problem = die_if_bad;
    return reading;
}

static void add_origin(struct pf_origin *origin, const char *source, bool partial)
{
    size_t length = partial ? strlen(origin->text) : 0;
    if (length && strstr(origin->text, source))
        return;
    pf_format(origin->text + length, sizeof origin->text - length, "%s%s", length ? ", " : "", source);
}

/* --quiet and --verbose are one setting in two variables, and the later flag must win. */
static void drop_opposite(const struct pf_option *option, const struct pf_config *alone)
{
    if (alone->verbosity == PF_NORMAL)
        return;
    bool quiet = option == &pf_options[PF_OPTION_QUIET];
    unsetenv(pf_option_variable(&pf_options[quiet ? PF_OPTION_VERBOSE : PF_OPTION_QUIET]).text);
}

void pf_settings_check(const struct pf_option *option, const char *value, const char *flag, const char *typed)
{
    struct pf_config alone = {0};
    struct pf_reading reading = strict_reading(&alone, NULL);
    pf_reading_set(&reading, option, pf_slice_of(value), flag, pf_slice_of(typed));
}

void pf_settings_give(struct pf_settings *settings, const struct pf_option *option, const char *value,
                      const char *flag, const char *typed)
{
    struct pf_config alone = {0};
    struct pf_reading reading = strict_reading(&alone, NULL);
    pf_reading_set(&reading, option, pf_slice_of(value), flag, pf_slice_of(typed));
    drop_opposite(option, &alone);

    struct pf_word variable = pf_option_variable(option);
    struct pf_origin *origin = &settings->flags[option - pf_options];
    struct pf_variable old;
    reading.envp = environ;
    bool was_set = pf_variable_get(&reading, variable.text, &old);
    if (was_set)
        pf_reading_set(&reading, option, old.value, variable.text, old.entry);
    bool adds = was_set && pf_option_is_partial(option, pf_slice_of(value));
    if (adds && !origin->text[0])
        add_origin(origin, variable.text, false);
    add_origin(origin, flag, adds);
    if (adds)
        pf_environment_append(variable.text, ',', value);
    else
        pf_environment_set(variable.text, value);
}

static void note_origin(struct pf_reading *reading, const struct pf_option *option, const char *origin,
                        bool partial)
{
    struct pf_settings *settings = reading->context;
    for (size_t i = 0; i < PF_OPTION_COUNT; i++)
        if (settings->flags[i].text[0] && strcmp(origin, pf_option_variable(&pf_options[i]).text) == 0)
            origin = settings->flags[i].text;
    add_origin(&settings->origins[option - pf_options], origin, partial);
}

struct pf_value pf_settings_value(const struct pf_config *config, size_t id)
{
    struct pf_value value;
    struct pf_text text = PF_TEXT(value.text);
    pf_options[id].type->format(config, &text);
    return value;
}

static void export_value(const struct pf_config *config, size_t id)
{
    pf_environment_set(pf_option_variable(&pf_options[id]).text, pf_settings_value(config, id).text);
}

void pf_settings_load(struct pf_settings *settings, char *const *command)
{
    const char *program = command ? command[0] : NULL;
    struct pf_config *config = &settings->config;
    struct pf_reading reading = strict_reading(config, program);
    if (!program || pf_program_look_up(program, executable) != 0)
        executable[0] = '\0';
    reading.executable = executable[0] ? executable : NULL;
    reading.script = pf_script_of(command);
    reading.on_set = note_origin;
    reading.context = settings;
    pf_reading_run(&reading);
    memcpy(settings->profile_program, reading.profile_program, sizeof reading.profile_program);
    pf_log_setup(config->verbosity, config->strict);
    if (config->disable)
        return;

    if (!settings->origins[PF_OPTION_COUNTERS].text[0]) {
        config->counters = PF_COUNTERS_COUNT;
        export_value(config, PF_OPTION_COUNTERS);
    }
    for (size_t id = 0; id < PF_OPTION_COUNT; id++)
        if (reading.relative_paths >> id & 1)
            export_value(config, id);
}

void pf_settings_require_effect(const struct pf_settings *settings)
{
    if (settings->config.excluded)
        pf_die("there is nothing to compare, since pagefit would leave the program alone: %s",
               settings->config.excluded);
}

void pf_settings_share_profile(const struct pf_settings *settings)
{
    if (settings->profile_program[0])
        pf_environment_set(pf_option_variable(&pf_options[PF_OPTION_PROFILE]).text,
                           settings->profile_program);
}

static void warn(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    (void)kind;
    struct pf_word fingerprint = pf_fingerprint(message);
    pf_text_add(reading->context, "%s,", fingerprint.text);
    if (pf_warning_is_due(reading, message))
        pf_note(PF_NOTE_WARNING, fingerprint.text, "%s", message);
}

void pf_settings_warn(void)
{
    char fingerprints[2048];
    struct pf_text given = PF_TEXT(fingerprints);
    struct pf_config scratch;
    struct pf_reading reading = pf_reading_of(&scratch, environ, NULL, &pf_machine_checks);
    reading.executable = executable[0] ? executable : NULL;
    reading.on_problem = warn;
    reading.context = &given;
    pf_reading_run(&reading);
    if (given.length)
        pf_environment_append(PF_WARNED_VARIABLE, ',', fingerprints);
}

void pf_settings_print(const struct pf_settings *settings)
{
    printf("%-14s %-24s %s\n", "setting", "value", "from");
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        const char *origin = settings->origins[id].text;
        printf("%-14s %-24s %s\n", pf_options[id].name, pf_settings_value(&settings->config, id).text,
               *origin ? origin : "default");
    }
    if (settings->config.team_size)
        printf("%-14s %-24u %s\n", "team size", settings->config.team_size, "XLSMPOPTS");
}
