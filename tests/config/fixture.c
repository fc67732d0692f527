#include "fixture.h"

#include "job/machine_checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct outcome got;

static char folder[] = "/tmp/pagefit-test-XXXXXX";
static const char *program = "app";
static bool secure;

#define SITE_FILE "site.conf"
#define USER_FILE ".config/pagefit/pagefit.conf"

int fixture_setup(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder) || mkdir(".config", 0700) || mkdir(".config/pagefit", 0700);
}

int fixture_teardown(void **state)
{
    (void)state;
    return rmdir(".config/pagefit") || rmdir(".config") || rmdir(folder);
}

const char *home(void)
{
    return folder;
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void site_file(const char *text)
{
    write_file(SITE_FILE, text, strlen(text));
}

void user_file_bytes(const void *bytes, size_t size)
{
    write_file(USER_FILE, bytes, size);
}

void user_file(const char *text)
{
    user_file_bytes(text, strlen(text));
}

void as_program(const char *name)
{
    program = name;
}

void as_setuid(void)
{
    secure = true;
}

static void record(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    got.bad += kind != PF_PROBLEM_IGNORED;
    got.ignored += kind == PF_PROBLEM_IGNORED;
    pf_text_add(reading->context, "%s\n", message);
}

static bool has_8m_pages(size_t size, struct pf_text *why)
{
    pf_text_add(why, "not offered");
    return size == 8 * PF_MIB;
}

static bool has_two_nodes(unsigned number, struct pf_text *why)
{
    pf_text_add(why, "no such node");
    return number < 2;
}

void read_environment(const char *const *variables)
{
    char home_variable[64], *envp[16] = {0};
    pf_format(home_variable, sizeof home_variable, "HOME=%s", folder);
    size_t count = 0;
    for (; variables[count]; count++)
        envp[count] = (char *)variables[count];
    envp[count] = home_variable;

    got = (struct outcome){0};
    struct pf_text messages = PF_TEXT(got.messages);
    const struct pf_config_checks checks = {has_8m_pages, pf_machine_checks.bind,
                                            pf_machine_checks.machine_type, has_two_nodes};
    struct pf_reading reading = pf_reading_of(&got.config, envp, program, &checks);
    reading.site_file = SITE_FILE;
    reading.secure = secure;
    reading.on_problem = record;
    reading.context = &messages;
    pf_reading_run(&reading);

    (void)remove(SITE_FILE);
    (void)remove(USER_FILE);
    program = "app";
    secure = false;
}

const char *value(const char *option)
{
    static char buffer[PF_CONFIG_PATH_MAX];
    struct pf_text text = PF_TEXT(buffer);
    pf_option_find(pf_slice_of(option))->type->format(&got.config, &text);
    return buffer;
}

void assert_problems(unsigned bad, unsigned ignored, const char *part)
{
    if (got.bad != bad || got.ignored != ignored || !strstr(got.messages, part))
        fail_msg("wanted %u bad and %u ignored with '%s', got %u and %u:\n%s", bad, ignored, part, got.bad,
                 got.ignored, got.messages);
}

void assert_reads(const char *variable, const char *option, const char *expected)
{
    READ(variable);
    assert_problems(0, 0, "");
    if (strcmp(value(option), expected) != 0)
        fail_msg("%s gives %s = %s, not %s", variable, option, value(option), expected);
}

void assert_refused(const char *variable, const char *part)
{
    char defaults[PF_OPTION_COUNT][32];
    READ(NULL);
    for (size_t i = 0; i < PF_OPTION_COUNT; i++)
        pf_format(defaults[i], sizeof defaults[i], "%s", value(pf_options[i].name));
    READ(variable);
    /* Another tool's variable never stops a job. */
    bool is_own = strncmp(variable, "PAGEFIT_", 8) == 0;
    assert_problems(is_own, !is_own, part);
    assert_int_equal(strncmp(got.messages, variable, pf_min(strlen(variable), 100)), 0);
    for (size_t i = 0; i < PF_OPTION_COUNT; i++)
        assert_value(pf_options[i].name, defaults[i]);
}
