/* --exclude: its list, and which programs that names. */
#include "config/sources.h"

#include "config/values.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static bool parse_exclude(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    char list[PF_CONFIG_PATH_MAX + 1];
    struct pf_text text = PF_TEXT(list);
    pf_text_add(&text, "%s", reading->config->exclude);
    for (struct pf_slice item; pf_slice_split(&value, ", \t", &item);) {
        if (item.length > 2 && strchr("\"'", item.data[0]) && item.data[item.length - 1] == item.data[0])
            item = (struct pf_slice){item.data + 1, item.length - 2};
        if (pf_slice_is(item, "none"))
            text = PF_TEXT(list);
        else if (item.length)
            pf_text_add(&text, "%s%.*s", text.length ? "," : "", PF_SLICE_ARGS(item));
    }
    if (text.length >= PF_CONFIG_PATH_MAX) {
        pf_text_add(why, "the lists together are longer than %d bytes; use patterns such as python*",
                    PF_CONFIG_PATH_MAX - 1);
        return false;
    }
    memcpy(reading->config->exclude, list, text.length + 1);
    return true;
}

static void format_exclude(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->exclude[0] ? config->exclude : "none");
}

const struct pf_option_type pf_exclude_type = {
    .parse = parse_exclude, .format = format_exclude, .accumulates = true};

static bool matches(const char *list, const char *path)
{
    char pattern[PF_CONFIG_PATH_MAX];
    for (struct pf_slice rest = pf_slice_of(list), item; pf_slice_split(&rest, ",", &item);) {
        pf_format(pattern, sizeof pattern, "%.*s", PF_SLICE_ARGS(item));
        if (fnmatch(pattern, strchr(pattern, '/') ? path : pf_base_name(path), 0) == 0)
            return true;
    }
    return false;
}

/* A link may have another name than its target, and either may be the one that was listed. */
static bool matches_file(const char *list, const char *path)
{
    char real[PATH_MAX];
    bool is_own = path && strcmp(path, PF_OWN_EXECUTABLE) == 0;
    return path && ((!is_own && matches(list, path)) || (realpath(path, real) && matches(list, real)));
}

bool pf_is_excluded(const struct pf_reading *reading)
{
    const char *list = reading->config->exclude;
    if (!list[0] || !reading->program[0])
        return false;
    /* The kernel names there what was executed, which may be a script. */
    bool is_own = reading->executable && strcmp(reading->executable, PF_OWN_EXECUTABLE) == 0;
    return matches(list, reading->program) || matches_file(list, reading->executable) ||
           matches_file(list, reading->script) ||
           (is_own && matches_file(list, (const char *)getauxval(AT_EXECFN)));
}
