/* Finding and listing profiles. */
#include "cli/profile/files.h"

#include "cli/json_output.h"
#include "cli/program.h"
#include "config/sources.h"
#include "config/text_file.h"
#include "job/machine_checks.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct pf_reading own_reading(void)
{
    return pf_reading_of(NULL, environ, NULL, &pf_machine_checks);
}

static void resolve_gone(const char *name, char out[PF_CONFIG_PATH_MAX])
{
    char copy[PATH_MAX], folder[PATH_MAX];
    pf_format(copy, sizeof copy, "%s", name);
    if (realpath(dirname(copy), folder))
        pf_format(out, PF_CONFIG_PATH_MAX, "%s/%s", folder[1] ? folder : "", pf_base_name(name));
    else
        pf_format(out, PF_CONFIG_PATH_MAX, "%s", name);
}

void pf_profile_locate(const char *name, bool may_be_gone, char out[PF_CONFIG_PATH_MAX])
{
    char path[PATH_MAX];
    int error = pf_program_look_up(name, path);
    /* A script that is given to its interpreter need not be executable. */
    struct stat status;
    if (error && stat(name, &status) == 0 && S_ISREG(status.st_mode)) {
        pf_format(path, sizeof path, "%s", name);
        error = 0;
    }
    if (error && may_be_gone)
        resolve_gone(name, out);
    else if (error)
        pf_die("cannot use '%s': %s. Name a program that you can run, as in ./app.", name, strerror(-error));
    else if (!pf_profile_resolve(path, out))
        pf_die("'%s' can have no profile: its full path is too long, or /proc is not mounted", name);
}

static void folder_of(const char *program, char out[PF_CONFIG_PATH_MAX])
{
    struct pf_reading reading = own_reading();
    if (!(program ? pf_profile_folder(&reading, program, out)
                  : pf_user_path(&reading, PF_PROFILE_FOLDER, out)))
        pf_die("there is no folder for profiles. Set HOME or XDG_CONFIG_HOME to an absolute path.");
}

void pf_profile_path(const char *program, char out[PF_CONFIG_PATH_MAX])
{
    char folder[PF_CONFIG_PATH_MAX], machine[PF_MACHINE_TYPE_MAX];
    struct pf_text text = PF_TEXT(machine);
    folder_of(program, folder);
    pf_machine_checks.machine_type(&text);
    pf_profile_file(folder, machine, out);
}

static json_t *options_of(struct pf_slice text)
{
    json_t *options = json_object();
    for (struct pf_line line = {.rest = text}; pf_profile_next_setting(&line);) {
        const struct pf_option *option = pf_option_find(line.key);
        char value[sizeof line.buffer];
        pf_format(value, sizeof value, "%.*s", PF_SLICE_ARGS(line.value));
        if (option)
            json_object_set_new(options, option->name, pf_json_text(value[0] ? value : "yes"));
    }
    return options;
}

static const char *state_of(const struct pf_profile *saved, const char *path, struct pf_slice text,
                            struct pf_text *why)
{
    struct pf_config scratch = {0};
    struct pf_reading reading = own_reading();
    reading.config = &scratch;
    struct pf_profile now = *saved;
    pf_profile_identify(&reading, &now);
    if (strcmp(saved->machine, now.machine) != 0)
        return "other-machine";
    if (strcmp(saved->build, now.build) != 0)
        return now.build[0] ? "rebuilt" : "gone";
    char proper[PF_CONFIG_PATH_MAX];
    pf_profile_path(saved->program, proper);
    if (strcmp(path, proper) != 0)
        pf_text_add(why, "it is not in the file for its program, %s", proper);
    return !why->length && pf_profile_apply(&reading, path, text, why) ? "active" : "damaged";
}

static json_t *describe(const char *path)
{
    char reason[400];
    struct pf_text why = PF_TEXT(reason);
    struct pf_profile profile = {0};
    struct pf_text_file file = pf_text_file_open(path);
    if (!file.text.data)
        pf_text_add(&why, "%s", file.fault ? file.fault : "it is a link to nothing");
    bool whole = file.text.data && pf_profile_parse(file.text, &profile, &why);
    const char *state = whole ? state_of(&profile, path, file.text, &why) : "damaged";
    const struct pf_json_member members[] = {
        {"program", pf_json_text(profile.program)},
        {"state", json_string(state)},
        {"problem", pf_json_text(reason)},
        {"options", whole ? options_of(file.text) : json_object()},
        {"machine", pf_json_text(profile.machine)},
        {"origin", pf_json_text(profile.origin)},
        {"saved", pf_json_text(profile.saved)},
        {"file", pf_json_text(path)},
    };
    pf_text_file_close(&file);
    return pf_json_object(members, PF_COUNT(members));
}

static int is_visible(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Adds the files that lie `depth` folders below `folder`, in the order of their names. */
static void add_files(json_t *list, const char *folder, int depth)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        pf_die("cannot read the folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        pf_format(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        if (depth)
            add_files(list, path, depth - 1);
        else if (pf_profile_is_file_name(entries[i]->d_name))
            json_array_append_new(list, describe(path));
        free(entries[i]);
    }
    free(entries);
}

json_t *pf_profiles_list(const char *program)
{
    char folder[PF_CONFIG_PATH_MAX];
    folder_of(program, folder);
    json_t *list = json_array();
    add_files(list, folder, !program);
    return list;
}
