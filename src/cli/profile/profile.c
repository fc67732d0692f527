/* pagefit profile: lists, shows, sets and removes the saved settings of programs. */
#include "cli/commands.h"

#include "base/spelling.h"
#include "cli/flags.h"
#include "cli/json_output.h"
#include "cli/profile/files.h"
#include "cli/profile/lock.h"
#include "cli/program.h"
#include "cli/shell_word.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NO_PROFILE = 1 };
enum action { LIST, SHOW, SET, REMOVE, ACTION_COUNT };

static const char *const actions[ACTION_COUNT] = {"list", "show", "set", "remove"};

struct request {
    enum action action;
    const char *name; /* of the program, or NULL */
    bool all, json;
};

const struct pf_syntax pf_profile_syntax = {
    .name = "profile",
    .summary = "list, set and remove the saved settings of programs",
    .usage = "[list]\nshow PROGRAM\nset PROGRAM [OPTION...]\nremove [--all] PROGRAM",
    .description =
        "A profile is the saved settings of one program on one type of machine. 'pagefit run' and a preload "
        "use it; 'pagefit tune --save' makes one. 'set' adds options of 'pagefit run' to it, such as --pages "
        "2M. With none, it keeps the settings for a program that was rebuilt.",
    .notes = "The status is 1 if the program has no profile, and 125 if pagefit fails.",
    .takes_settings = true,
    .flags =
        {
            {"all", NULL, "with remove: the program's profiles for other types of machine too",
             PF_STORE(struct request, all)},
            {"json", NULL, "print JSON", PF_STORE(struct request, json)},
            {"dry-run", .refusal = "a profile cannot hold --dry-run"},
            {"profile", .refusal = "a profile cannot hold --profile"},
        },
};

static enum action action_of(const char *word)
{
    struct pf_guess guess = {.typed = pf_slice_of(word)};
    for (enum action action = 0; action < ACTION_COUNT; action++) {
        if (strcmp(word, actions[action]) == 0)
            return action;
        pf_guess_consider(&guess, actions[action]);
    }
    if (guess.best)
        pf_die("'%s' is no action. Did you mean 'pagefit profile %s'?", word, guess.best);
    pf_die("'%s' is no action. Use list, show, set or remove, as in: pagefit profile show ./app", word);
}

/* Returns the options of `pagefit run`, which the caller frees. */
static char **read_request(char **argv, struct request *out)
{
    struct pf_arguments arguments = pf_flags_parse(&pf_profile_syntax, argv, out, NULL);
    char **words = arguments.operands;
    out->action = words[0] ? action_of(words[0]) : LIST;
    out->name = words[0] ? words[1] : NULL;
    if (out->name && words[2])
        pf_die("name one program, and leave out '%s'. Settings are flags, as in: pagefit profile set ./app "
               "--pages 2M",
               words[2]);
    if (out->action != SET && arguments.run_options[1])
        pf_die("'pagefit profile %s' does not take %s; see 'pagefit profile --help'", actions[out->action],
               arguments.run_options[1]);
    if (out->all && out->action != REMOVE)
        pf_die("--all goes with 'pagefit profile remove'");
    if (out->action != LIST && !out->name)
        pf_die("name the program, as in: pagefit profile %s ./app", actions[out->action]);
    return arguments.run_options;
}

static const char *member(const json_t *profile, const char *key)
{
    return json_string_value(json_object_get(profile, key));
}

static const char *state_words(const char *state)
{
    static const char *const words[][2] = {
        {"active", "in use"},
        {"rebuilt",
         "not used: the program was rebuilt or replaced. 'pagefit profile set' keeps the settings"},
        {"gone", "not used: the program is gone"},
        {"other-machine", "not used here: it is for another type of machine"},
    };
    for (size_t i = 0; i < PF_COUNT(words); i++)
        if (strcmp(state, words[i][0]) == 0)
            return words[i][1];
    return "not used: ";
}

static void print_profile(json_t *profile, bool with_file)
{
    const char *program = member(profile, "program"), *problem = member(profile, "problem");
    printf("%s\n", program ? program : member(profile, "file"));
    char line[4096];
    struct pf_text settings = PF_TEXT(line);
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(profile, "options"), key, value) {
        pf_text_add(&settings, " --%s%c", key, pf_option_find(pf_slice_of(key))->argument ? ' ' : '=');
        pf_add_shell_word(&settings, json_string_value(value));
    }
    if (settings.length)
        printf("  settings %s\n", line);
    printf("  state     %s%s\n", state_words(member(profile, "state")), problem ? problem : "");
    static const char *const details[] = {"machine", "origin", "saved", "file"};
    for (size_t i = 0; program && i < PF_COUNT(details) - !with_file; i++)
        if (member(profile, details[i]))
            printf("  %-9s %s\n", details[i], member(profile, details[i]));
}

static int show(const char *program, bool json)
{
    json_t *profiles = pf_profiles_list(program);
    size_t count = json_array_size(profiles);
    for (size_t i = 0; i < count && !json; i++) {
        printf("%s", i ? "\n" : "");
        print_profile(json_array_get(profiles, i), program != NULL);
    }
    if (json)
        pf_json_print(json_pack("{si sO}", "format", 1, "profiles", profiles));
    else if (!count && !program)
        puts("There are no profiles. To make one: pagefit tune --save PROGRAM");
    if (!count && program)
        pf_error("%s has no profile. To make one: pagefit tune --save PROGRAM", program);
    json_decref(profiles);
    return count || !program ? 0 : NO_PROFILE;
}

static size_t remove_file(const char *path, const struct pf_profile_lock *lock)
{
    if (remove(path) == 0)
        return 1;
    int error = errno;
    if (error == ENOENT || error == ENOTDIR)
        return 0;
    pf_profile_unlock(lock);
    pf_die("cannot remove %s: %s", path, strerror(error));
}

/* Returns how many it removed, and counts those that are `left` for other types of machine. */
static size_t remove_files(const char *program, bool all, size_t *left)
{
    char path[PF_CONFIG_PATH_MAX];
    pf_profile_path(program, path);
    struct pf_profile_lock lock;
    int error = pf_profile_lock(path, &lock);
    if (error && access(lock.folder, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return 0;
    if (error)
        pf_die("cannot remove %s: %s", path, strerror(-error));
    size_t removed = remove_file(path, &lock);
    json_t *others = pf_profiles_list(program);
    *left = all ? 0 : json_array_size(others);
    for (size_t i = 0; all && i < json_array_size(others); i++) {
        /* The member is only for reading, since JSON cannot hold every path. */
        char other[PATH_MAX];
        pf_format(other, sizeof other, "%s/%s", lock.folder,
                  pf_base_name(member(json_array_get(others, i), "file")));
        removed += remove_file(other, &lock);
    }
    json_decref(others);
    pf_profile_unlock(&lock);
    return removed;
}

static int remove_profiles(const char *program, const struct request *request)
{
    size_t left = 0, removed = remove_files(program, request->all, &left);
    const char *hint = left ? " It has one for another type of machine, which --all removes." : "";
    if (!removed)
        pf_error("%s has no profile%s.%s", program, left ? " for this machine" : "", hint);
    if (request->json)
        pf_json_print(json_pack("{si sI}", "format", 1, "removed", (json_int_t)removed));
    else if (removed)
        printf("Removed %zu profile%s of %s.%s\n", removed, removed == 1 ? "" : "s", program, hint);
    return removed ? 0 : NO_PROFILE;
}

int pf_command_profile(int argc, char **argv)
{
    (void)argc;
    struct request request = {0};
    char **run_options = read_request(argv, &request);
    char program[PF_CONFIG_PATH_MAX];
    if (request.name)
        pf_profile_locate(request.name, request.action != SET, program);
    bool failed = request.action == SET && !pf_profile_save(program, run_options, true, "set by hand");
    free(run_options);
    if (failed)
        return PF_EXIT_FAILURE;
    return request.action == REMOVE ? remove_profiles(program, &request)
                                    : show(request.name ? program : NULL, request.json);
}
