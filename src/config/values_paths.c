/* The options whose values are paths: --mount, --report and --profile. All are stored absolute, since a
 * program may change its folder before they are used. */
#include "config/values.h"

#include "config/reading.h"

#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The folder that `path` starts from, or "" if it is absolute. No shell expands ~ in a config file or after
 * the = of a flag, so that is done here, and `path` loses it. NULL if there is no such folder. */
static const char *start_folder(const struct pf_reading *reading, struct pf_slice *path,
                                char buffer[PF_CONFIG_PATH_MAX])
{
    if (path->data[0] == '/')
        return "";
    const char *folder = buffer;
    if (path->length > 2 && memcmp(path->data, "~/", 2) == 0) {
        *path = (struct pf_slice){path->data + 2, path->length - 2};
        folder = pf_env_get(reading->envp, "HOME");
    } else if (syscall(SYS_getcwd, buffer, PF_CONFIG_PATH_MAX) < 0) {
        return NULL;
    }
    return folder && folder[0] == '/' ? folder : NULL;
}

/* In a `pattern`, a % that comes from the folder's name is doubled, so that it stands for itself. */
static bool make_absolute(const struct pf_reading *reading, struct pf_slice path, bool pattern,
                          char out[PF_CONFIG_PATH_MAX], struct pf_text *why)
{
    char buffer[PF_CONFIG_PATH_MAX];
    const char *folder = start_folder(reading, &path, buffer);
    if (!folder) {
        pf_text_add(why, "the folder that it starts from is not known; give a full path");
        return false;
    }
    struct pf_text text = pf_text_on(out, PF_CONFIG_PATH_MAX);
    for (; *folder; folder++)
        pf_text_add(&text, "%s%c", pattern && *folder == '%' ? "%" : "", *folder);
    pf_text_add(&text, "%s%.*s", text.length && out[text.length - 1] != '/' ? "/" : "", PF_SLICE_ARGS(path));
    if (text.length + 1 < PF_CONFIG_PATH_MAX)
        return true;
    pf_text_add(why, "the full path is longer than %d bytes; choose a shorter one", PF_CONFIG_PATH_MAX - 2);
    return false;
}

static bool is_hugetlbfs(const char *folder, struct pf_text *why)
{
    struct statfs status;
    if (statfs(folder, &status) != 0)
        pf_text_add(why, errno == EACCES ? "you may not enter that folder" : "there is no such folder");
    else if ((uint32_t)status.f_type != HUGETLBFS_MAGIC)
        pf_text_add(why, "that is not a hugetlbfs mount");
    else
        return true;
    pf_text_add(why, "; 'pagefit doctor' lists the mounts, and hugetlb pages also work without one");
    return false;
}

static void store(struct pf_reading *reading, enum pf_option_id id, struct pf_slice typed, char *field,
                  const char path[PF_CONFIG_PATH_MAX])
{
    memcpy(field, path, PF_CONFIG_PATH_MAX);
    reading->relative_paths &= ~(1U << id);
    if (path[0] == '/' && typed.data[0] != '/')
        reading->relative_paths |= 1U << id;
}

static bool parse_mount(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    char folder[PF_CONFIG_PATH_MAX] = "";
    if (pf_slice_is(value, "auto"))
        pf_format(folder, sizeof folder, "auto");
    else if (!pf_slice_is(value, "none") &&
             !(make_absolute(reading, value, false, folder, why) && is_hugetlbfs(folder, why)))
        return false;
    store(reading, PF_OPTION_MOUNT, value, reading->config->mount, folder);
    return true;
}

static void format_mount(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->mount[0] ? config->mount : "none");
}

const struct pf_option_type pf_mount_type = {.parse = parse_mount, .format = format_mount, .is_path = true};

static bool has_known_codes(struct pf_slice pattern, struct pf_text *why)
{
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.data[i] != '%' || (++i < pattern.length && strchr("prhj%", pattern.data[i])))
            continue;
        pf_text_add(why, "a %% must begin %%p (process), %%r (rank), %%h (host) or %%j (batch job); for the "
                         "sign itself, write %%%%");
        return false;
    }
    return true;
}

static bool parse_report(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    char pattern[PF_CONFIG_PATH_MAX] = "";
    if (pf_slice_is(value, "-"))
        value = pf_slice_of("/dev/stdout");
    if (!pf_slice_is(value, "none") &&
        !(has_known_codes(value, why) && make_absolute(reading, value, true, pattern, why)))
        return false;
    store(reading, PF_OPTION_REPORT, value, reading->config->report, pattern);
    return true;
}

static void format_report(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->report[0] ? config->report : "none");
}

const struct pf_option_type pf_report_type = {
    .parse = parse_report, .format = format_report, .is_path = true};

static bool parse_profile(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    char program[PF_CONFIG_PATH_MAX] = "";
    bool on = pf_slice_is(value, "auto");
    if (on || pf_slice_is(value, "none") || pf_parse_bool(value, &on) == 0) {
        pf_format(program, sizeof program, "%s", on ? "" : "none");
    } else if (!make_absolute(reading, value, false, program, why)) {
        return false;
    } else if (access(program, F_OK) != 0) {
        pf_text_add(why, "that is no program; use auto, none, or the path of a program that has a profile");
        return false;
    }
    store(reading, PF_OPTION_PROFILE, value, reading->config->profile, program);
    return true;
}

static void format_profile(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->profile[0] ? config->profile : "auto");
}

const struct pf_option_type pf_profile_type = {
    .parse = parse_profile, .format = format_profile, .is_path = true};
