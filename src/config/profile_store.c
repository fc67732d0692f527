#include "config/profile_store.h"

#include "base/fingerprint.h"
#include "config/rank.h"
#include "config/sources.h"
#include "config/text_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool read_link(const char *link, char out[PF_CONFIG_PATH_MAX])
{
    ssize_t length = readlink(link, out, PF_CONFIG_PATH_MAX);
    bool whole = length > 0 && length < PF_CONFIG_PATH_MAX;
    out[whole ? length : 0] = '\0';
    return whole;
}

/* realpath may allocate. */
bool pf_profile_resolve(const char *program, char out[PF_CONFIG_PATH_MAX])
{
    if (strcmp(program, PF_OWN_EXECUTABLE) == 0)
        return read_link(program, out);
    int fd = (int)syscall(SYS_openat, AT_FDCWD, program, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return false;
    char link[32];
    pf_format(link, sizeof link, "/proc/self/fd/%d", fd);
    bool found = read_link(link, out);
    syscall(SYS_close, fd);
    return found;
}

bool pf_profile_folder(const struct pf_reading *reading, const char *program, char out[PF_CONFIG_PATH_MAX])
{
    char name[96];
    pf_format(name, sizeof name, PF_PROFILE_FOLDER "/%.64s-%s", pf_base_name(program),
              pf_fingerprint(program).text);
    return pf_user_path(reading, name, out) && strlen(out) + sizeof "/01234567.conf" < PF_CONFIG_PATH_MAX;
}

void pf_profile_file(const char *folder, const char *machine, char out[PF_CONFIG_PATH_MAX])
{
    pf_format(out, PF_CONFIG_PATH_MAX, "%s/%s.conf", folder, pf_fingerprint(machine).text);
}

bool pf_profile_is_file_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == 8 && strcmp(name + 8, ".conf") == 0;
}

void pf_profile_identify(const struct pf_reading *reading, struct pf_profile *profile)
{
    struct pf_text machine = PF_TEXT(profile->machine), build = PF_TEXT(profile->build);
    reading->checks->machine_type(&machine);
    struct stat status;
    if (stat(profile->program, &status) == 0)
        pf_text_add(&build, "%jd bytes, modified at %jd.%09ld", (intmax_t)status.st_size,
                    (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static bool holds_a_profile(const char *folder)
{
    _Alignas(struct dirent64) char entries[1024] = {0};
    int fd = (int)syscall(SYS_openat, AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    long size = syscall(SYS_getdents64, fd, entries, sizeof entries);
    syscall(SYS_close, fd);
    for (long at = 0; at < size; at += ((const struct dirent64 *)(entries + at))->d_reclen)
        if (pf_profile_is_file_name(entries + at + offsetof(struct dirent64, d_name)))
            return true;
    return false;
}

/* Only one rank on each machine warns of an unusable profile, since all would say the same. */
static bool speaks_for_machine(const struct pf_reading *reading)
{
    struct pf_rank rank;
    pf_rank_read(reading->envp, &rank);
    return rank.local_rank == 0;
}

static void pass_over_rebuilt(struct pf_reading *reading, const char *program)
{
    if (speaks_for_machine(reading))
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "%.180s was rebuilt or replaced after its profile was saved, so that is not used. "
                           "Tune it again, or keep the settings: pagefit profile set %.180s",
                           program, program);
}

static void pass_over_other_machines(struct pf_reading *reading, const char *program)
{
    if (speaks_for_machine(reading))
        pf_reading_problem(
            reading, PF_PROBLEM_IGNORED,
            "%.200s has a profile only for another type of machine, so none is used. For one that suits "
            "this machine, run 'pagefit tune --save' on it.",
            program);
}

static void read_file(struct pf_reading *reading, const char *path, const struct pf_profile *now)
{
    char reason[240];
    struct pf_text why = PF_TEXT(reason);
    struct pf_profile saved;
    struct pf_text_file file = pf_text_file_open(path);
    if (file.fault) {
        pf_text_add(&why, "%s", file.fault);
    } else if (!file.text.data) {
        pass_over_other_machines(reading, now->program);
    } else if (pf_profile_parse(file.text, &saved, &why)) {
        if (strcmp(saved.program, now->program) != 0)
            pf_text_add(&why, "it names another program, %s", saved.program);
        else if (strcmp(saved.machine, now->machine) != 0)
            pass_over_other_machines(reading, now->program);
        else if (strcmp(saved.build, now->build) != 0)
            pass_over_rebuilt(reading, now->program);
        else if (pf_profile_apply(reading, path, file.text, &why))
            memcpy(reading->profile_program, now->program, sizeof now->program);
    }
    if (why.length)
        pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                           "the profile %.200s is not used: %s. Tune again, or use 'pagefit profile remove'.",
                           path, reason);
    pf_text_file_close(&file);
}

/* PAGEFIT_PROFILE ranks above the profile, but selects it and so must be read first. A bad value is reported
 * later, with the other variables. */
static void peek_at_choice(struct pf_reading *reading)
{
    const struct pf_option *option = &pf_options[PF_OPTION_PROFILE];
    struct pf_variable variable;
    char reason[8];
    struct pf_text why = PF_TEXT(reason);
    if (pf_variable_get(reading, PF_VARIABLE_PREFIX "PROFILE", &variable))
        option->type->parse(reading, variable.value, &why);
}

/* Returns false if it has none, which costs two system calls: readlink and open. */
static bool read_profile_of(struct pf_reading *reading, const char *program)
{
    struct pf_profile now;
    char folder[PF_CONFIG_PATH_MAX], path[PF_CONFIG_PATH_MAX];
    if (!program || !pf_profile_resolve(program, now.program) ||
        !pf_profile_folder(reading, now.program, folder) || !holds_a_profile(folder))
        return false;
    pf_profile_identify(reading, &now);
    pf_profile_file(folder, now.machine, path);
    read_file(reading, path, &now);
    return true;
}

void pf_read_profile(struct pf_reading *reading)
{
    peek_at_choice(reading);
    const char *choice = reading->config->profile;
    if (!choice[0]) {
        if (!read_profile_of(reading, reading->script))
            read_profile_of(reading, reading->executable);
    } else if (strcmp(choice, "none") != 0 && !read_profile_of(reading, choice)) {
        pf_reading_problem(
            reading, PF_PROBLEM_IGNORED,
            "--profile %.300s is ignored: that program has no profile. For the list: pagefit profile",
            choice);
    }
}

void pf_profile_describe_use(const struct pf_reading *reading, struct pf_text *out)
{
    if (!reading->profiled)
        return;
    pf_text_add(out, "using the profile of %.200s:", reading->profile_program);
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        if (reading->profiled >> id & 1) {
            pf_text_add(out, " --%s%c", pf_options[id].name, pf_options[id].argument ? ' ' : '=');
            pf_options[id].type->format(reading->config, out);
        }
    }
}
