#include "config/reading.h"

#include <string.h>

const char *pf_problem_outcome(enum pf_problem kind)
{
    return kind == PF_PROBLEM_BAD_VALUE  ? ". This setting is ignored."
           : kind == PF_PROBLEM_BAD_FILE ? ". The whole file is ignored."
                                         : "";
}

void pf_reading_problem(struct pf_reading *reading, enum pf_problem kind, const char *format, ...)
{
    reading->problems++;
    if (!reading->on_problem)
        return;
    char message[560];
    struct pf_text text = PF_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    if (reading->is_others && kind != PF_PROBLEM_IGNORED) {
        pf_text_add(&text, "%s", pf_problem_outcome(kind));
        kind = PF_PROBLEM_IGNORED;
    }
    reading->on_problem(reading, kind, message);
}

void pf_reading_reject(struct pf_reading *reading, struct pf_slice typed, const char *why)
{
    enum { LONGEST = 180 };
    pf_reading_problem(reading, PF_PROBLEM_BAD_VALUE, "%.*s%s: %s", (int)pf_min(typed.length, LONGEST),
                       typed.data, typed.length > LONGEST ? "..." : "", why);
}

void pf_reading_changed(struct pf_reading *reading, enum pf_option_id id, const char *origin, bool partial)
{
    reading->config->adopts &= id != PF_OPTION_REGIONS;
    if (!partial)
        reading->profiled &= ~(1U << id);
    if (reading->on_set)
        reading->on_set(reading, &pf_options[id], origin, partial);
}

bool pf_reading_set(struct pf_reading *reading, const struct pf_option *option, struct pf_slice value,
                    const char *origin, struct pf_slice typed)
{
    char reason[300];
    struct pf_text why = PF_TEXT(reason);
    unsigned regions = reading->config->regions;
    value = pf_slice_trim(value);
    if (!value.length) {
        pf_text_add(&why, "the value is missing; the default is %s", option->initial);
    } else if (option->type->parse(reading, value, &why)) {
        pf_reading_changed(reading, (enum pf_option_id)(option - pf_options), origin,
                           pf_option_is_partial(option, value));
        if (option->type->by_region && regions != reading->config->regions)
            pf_reading_changed(reading, PF_OPTION_REGIONS, origin, true);
        return true;
    }
    pf_reading_reject(reading, typed, reason);
    return false;
}

bool pf_variable_next(char *const **cursor, const char *prefix, struct pf_variable *out)
{
    size_t length = strlen(prefix);
    while (*cursor && **cursor) {
        const char *entry = *(*cursor)++;
        if (entry[0] != prefix[0] || strncmp(entry, prefix, length) != 0)
            continue;
        struct pf_slice rest = out->entry = pf_slice_of(entry);
        pf_slice_split(&rest, "=", &out->name);
        out->value = pf_slice_trim(rest);
        if (out->value.length)
            return true;
    }
    return false;
}

bool pf_variable_get(const struct pf_reading *reading, const char *name, struct pf_variable *out)
{
    for (char *const *cursor = reading->envp; pf_variable_next(&cursor, name, out);)
        if (out->name.length == strlen(name))
            return true;
    return false;
}
