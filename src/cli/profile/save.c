/* Writing a profile. */
#include "cli/profile/files.h"

#include "cli/environment.h"
#include "cli/flags.h"
#include "cli/profile/lock.h"
#include "config/text_file.h"
#include "job/machine_checks.h"
#include "os/replace.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool pf_profile_prepare(const char *program)
{
    char path[PF_CONFIG_PATH_MAX];
    pf_profile_path(program, path);
    char *folder = dirname(dirname(path));
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0700);
    }
    if ((mkdir(folder, 0700) == 0 || errno == EEXIST) && access(folder, W_OK | X_OK) == 0)
        return true;
    pf_error("cannot save a profile in %s: %s. Set XDG_CONFIG_HOME to a folder that you can write to.",
             folder, strerror(errno));
    return false;
}

/* The launcher lays flags over variables, region by region, so the old settings become variables. */
static void export_old_settings(const char *path)
{
    char reason[300];
    struct pf_text why = PF_TEXT(reason);
    struct pf_profile old;
    struct pf_config scratch = {0};
    struct pf_reading reading = pf_reading_of(&scratch, environ, NULL, &pf_machine_checks);
    struct pf_text_file file = pf_text_file_open(path);
    if (file.fault || (file.text.data && !(pf_profile_parse(file.text, &old, &why) &&
                                           pf_profile_apply(&reading, path, file.text, &why))))
        pf_die("cannot add to the profile %s: %s. Fix it, or use 'pagefit profile remove' first.", path,
               file.fault ? file.fault : reason);
    for (struct pf_line line = {.rest = file.text}; pf_profile_next_setting(&line);) {
        const struct pf_option *option = pf_option_find(line.key);
        char value[sizeof line.buffer];
        pf_format(value, sizeof value, "%.*s", PF_SLICE_ARGS(line.value));
        if (option && value[0] && pf_option_is_partial(option, line.value))
            pf_environment_append(pf_option_variable(option).text, ',', value);
        else if (option)
            pf_environment_set(pf_option_variable(option).text, value[0] ? value : "yes");
    }
    pf_text_file_close(&file);
}

static void gather_values(char **words, const char *old_file, const char *values[PF_OPTION_COUNT])
{
    static struct pf_settings settings;
    memset(&settings, 0, sizeof settings);
    for (size_t id = 0; id < PF_OPTION_COUNT; id++)
        unsetenv(pf_option_variable(&pf_options[id]).text);
    if (old_file)
        export_old_settings(old_file);
    pf_flags_give(words, &settings);
    bool any = false;
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        values[id] = getenv(pf_option_variable(&pf_options[id]).text);
        any |= values[id] != NULL;
    }
    if (!any)
        pf_die("give the settings to save, as in: pagefit profile set ./app --pages 2M");
}

static bool compose(const char *program, char **words, const char *old_file, const char *origin,
                    struct pf_text text)
{
    const char *values[PF_OPTION_COUNT];
    gather_values(words, old_file, values);

    struct pf_profile profile = {0};
    struct pf_reading reading = pf_reading_of(NULL, environ, NULL, &pf_machine_checks);
    pf_format(profile.program, sizeof profile.program, "%s", program);
    pf_format(profile.origin, sizeof profile.origin, "%s", origin);
    strftime(profile.saved, sizeof profile.saved, "%F", localtime(&(time_t){time(NULL)}));
    pf_profile_identify(&reading, &profile);
    if (pf_profile_format(&profile, values, &text))
        return true;
    pf_error("cannot save a profile for %s: %s", program,
             profile.build[0] ? "a value is too long, or holds a control character or both kinds of quotes"
                              : "it no longer exists");
    return false;
}

bool pf_profile_save(const char *program, char **words, bool merge, const char *origin)
{
    static char content[PF_SETTINGS_FILE_MAX];
    char path[PF_CONFIG_PATH_MAX];
    pf_profile_path(program, path);
    /* Bad options end the process, so they are tried before there is a lock to leave behind. */
    if (!compose(program, words, merge ? path : NULL, origin, PF_TEXT(content)) ||
        !pf_profile_prepare(program))
        return false;

    /* Past a limit on file sizes, the write then fails, and the draft is removed. */
    signal(SIGXFSZ, SIG_IGN);
    struct pf_profile_lock lock;
    bool composed = true;
    int error = pf_profile_lock(path, &lock);
    if (!error) {
        composed = !merge || compose(program, words, path, origin, PF_TEXT(content));
        error = composed ? pf_os_replace_file(path, content, true) : 0;
        pf_profile_unlock(&lock);
    }
    if (error)
        pf_error("cannot write the profile %s: %s", path, strerror(-error));
    return composed && !error;
}
