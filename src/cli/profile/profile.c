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
enum flag { ALL, JSON, HELP, FLAG_COUNT };

static const char *const actions[ACTION_COUNT] = {"list", "show", "set", "remove"};

static const struct pf_flag flags[FLAG_COUNT] = {
    [ALL] = {"all", NULL, "with remove: the program's profiles for other types of machine too"},
    [JSON] = {"json", NULL, "print JSON"},
    [HELP] = {"help", NULL, "show this help"},
};

struct request {
    enum action action;
    const char *name; /* of the program, or NULL */
    bool all, json;
};

static _Noreturn void print_help(void)
{
    puts("usage: pagefit profile [list]\n"
         "       pagefit profile show PROGRAM\n"
         "       pagefit profile set PROGRAM [OPTION...]\n"
         "       pagefit profile remove [--all] PROGRAM\n\n"
         "A profile is the saved settings of one program on one type of machine. 'pagefit run' and a preload "
         "use\n"
         "it; 'pagefit tune --save' makes one. 'set' adds options of 'pagefit run' to it, such as --pages "
         "2M. With\n"
         "none, it keeps the settings for a program that was rebuilt.\n\noptions:");
    pf_flags_print(flags, FLAG_COUNT);
    puts("\nThe status is 1 if the program has no profile, and 125 if pagefit fails.");
    exit(fflush(stdout) == 0 ? 0 : PF_EXIT_FAILURE);
}

static enum action action_of(const char *word)
{
    struct pf_guess guess = {.typed = pf_slice_of(word)};
    for (enum action action = 0; action < ACTION_COUNT; action++) {
        if (strcmp(word, actions[action]) == 0)
            return action;
        pf_guess_offer(&guess, actions[action]);
    }
    if (guess.best)
        pf_die("'%s' is no action. Did you mean 'pagefit profile %s'?", word, guess.best);
    pf_die("'%s' is no action. Use list, show, set or remove, as in: pagefit profile show ./app", word);
}

static struct request read_request(struct pf_flag_reader *reader)
{
    struct request request = {0};
    bool has_action = false, takes_flags = true;
    while (*reader->next) {
        char *typed = *reader->next++;
        const char *value;
        if (takes_flags && strcmp(typed, "--") == 0) {
            takes_flags = false;
        } else if (takes_flags && typed[0] == '-' && typed[1]) {
            int flag = pf_flag_take(reader, typed, &value);
            if (flag == HELP)
                print_help();
            request.all |= flag == ALL;
            request.json |= flag == JSON;
        } else if (!has_action) {
            request.action = action_of(typed);
            has_action = true;
        } else if (!request.name) {
            request.name = typed;
        } else {
            pf_die("name one program, and leave out '%s'. Settings are flags, as in: pagefit profile set "
                   "./app --pages 2M",
                   typed);
        }
    }
    if (request.action != SET && reader->run_option_count > 1)
        pf_die("'pagefit profile %s' does not take %s; see 'pagefit profile --help'", actions[request.action],
               reader->run_options[1]);
    if (request.all && request.action != REMOVE)
        pf_die("--all goes with 'pagefit profile remove'");
    if (request.action != LIST && !request.name)
        pf_die("name the program, as in: pagefit profile %s ./app", actions[request.action]);
    return request;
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
    struct pf_flag_reader reader = pf_flag_reader_of(flags, FLAG_COUNT, argc, argv);
    struct request request = read_request(&reader);
    char program[PF_CONFIG_PATH_MAX];
    if (request.name)
        pf_profile_locate(request.name, request.action != SET, program);
    bool failed = request.action == SET && !pf_profile_save(program, reader.run_options, true, "set by hand");
    free(reader.run_options);
    if (failed)
        return PF_EXIT_FAILURE;
    return request.action == REMOVE ? remove_profiles(program, &request)
                                    : show(request.name ? program : NULL, request.json);
}
