#include "config/profile.h"

#include "base/spelling.h"

#include <string.h>

#define FIELD(member, required)                                                                              \
    {                                                                                                        \
#member, offsetof(struct pf_profile, member), sizeof((struct pf_profile *)0)->member, required       \
    }

/* These follow the settings, with the required ones last, so that a truncated file is detected. */
static const struct field {
    const char *key;
    size_t offset, size;
    bool required;
} fields[] = {FIELD(origin, false), FIELD(saved, false), FIELD(build, true), FIELD(machine, true),
              FIELD(program, true)};

static const struct field *field_of(struct pf_slice key)
{
    for (size_t i = 0; i < PF_COUNT(fields); i++)
        if (pf_same_name(key, fields[i].key))
            return &fields[i];
    return NULL;
}

static const char hex_digits[] = "0123456789ABCDEF";

/* A path may hold any byte, so those that are special in a line are written as %XX. */
static void add_escaped(struct pf_text *out, const char *string)
{
    for (; *string; string++) {
        unsigned char byte = (unsigned char)*string;
        bool plain = byte >= ' ' && byte < 0x7F && !strchr("%\"'#;", byte) && (byte != ' ' || string[1]);
        pf_text_add(out, plain ? "%c" : "%%%02X", byte);
    }
}

static bool unescape(struct pf_slice value, char *out, size_t capacity)
{
    size_t length = 0;
    for (size_t i = 0; i < value.length; i++) {
        char byte = value.data[i];
        if (byte == '%') {
            const char *high = i + 2 < value.length ? strchr(hex_digits, value.data[i + 1]) : NULL;
            const char *low = high ? strchr(hex_digits, value.data[i + 2]) : NULL;
            if (!low)
                return false;
            byte = (char)((high - hex_digits) * 16 + (low - hex_digits));
            i += 2;
        }
        if (!byte || length + 1 == capacity)
            return false;
        out[length++] = byte;
    }
    out[length] = '\0';
    return true;
}

static bool check_format(struct pf_slice text, struct pf_text *why)
{
    uint64_t format = 0;
    for (struct pf_line line = {.rest = text}; !format && pf_line_next(&line);)
        if (pf_same_name(line.key, "format") && pf_parse_uint(line.value, &format) != 0)
            format = 0;
    if (format > PF_PROFILE_FORMAT)
        pf_text_add(why, "it has format %ju, from a newer pagefit; this one reads format %d",
                    (uintmax_t)format, PF_PROFILE_FORMAT);
    else if (!format)
        pf_text_add(why, "it lacks the line 'format = %d'", PF_PROFILE_FORMAT);
    return format == PF_PROFILE_FORMAT;
}

bool pf_profile_parse(struct pf_slice text, struct pf_profile *out, struct pf_text *why)
{
    *out = (struct pf_profile){0};
    const char *fault = pf_lines_fault(text);
    if (fault)
        pf_text_add(why, "%s", fault);
    if (fault || !check_format(text, why))
        return false;
    for (struct pf_line line = {.rest = text}; pf_line_next(&line);) {
        const struct field *field = field_of(line.key);
        if (line.form != PF_LINE_GOOD ||
            (field && !unescape(line.value, (char *)out + field->offset, field->size))) {
            pf_text_add(why, "line %u is damaged", line.number);
            return false;
        }
    }
    for (const struct field *field = fields; field < fields + PF_COUNT(fields); field++) {
        if (field->required && !((char *)out)[field->offset]) {
            pf_text_add(why, "it lacks the key '%s', so it may have been cut short", field->key);
            return false;
        }
    }
    return true;
}

bool pf_profile_next_setting(struct pf_line *line)
{
    while (pf_line_next(line))
        if (!field_of(line->key) && !pf_same_name(line->key, "format"))
            return true;
    return false;
}

static void keep_first_bad_value(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    struct pf_text *why = reading->context;
    if (kind == PF_PROBLEM_BAD_VALUE && !why->length)
        pf_text_add(why, "%s", message);
}

bool pf_profile_apply(struct pf_reading *reading, const char *path, struct pf_slice text, struct pf_text *why)
{
    struct pf_config scratch = *reading->config;
    struct pf_reading trial = *reading;
    trial.config = &scratch;
    trial.on_set = NULL;
    trial.on_problem = keep_first_bad_value;
    trial.context = why;
    for (struct pf_line line = {.rest = text}; pf_profile_next_setting(&line);)
        pf_line_apply(&trial, pf_base_name(path), &line);
    if (why->length)
        return false;
    for (struct pf_line line = {.rest = text}; pf_profile_next_setting(&line);) {
        const struct pf_option *option = pf_line_apply(reading, path, &line);
        if (option)
            reading->profiled |= 1U << (option - pf_options);
    }
    return true;
}

static bool add_setting(struct pf_text *out, const char *key, const char *value)
{
    const char *quote = !strpbrk(value, "#;\"'") ? "" : strchr(value, '"') ? "'" : "\"";
    struct pf_line line = {.rest.data = out->data + out->length};
    pf_text_add(out, "%s = %s%s%s\n", key, quote, value, quote);
    line.rest.length = strlen(line.rest.data);
    struct pf_slice wanted = pf_slice_trim(pf_slice_of(value));
    return pf_line_next(&line) && pf_slice_trim(line.value).length == wanted.length && !line.rest.length;
}

bool pf_profile_format(const struct pf_profile *profile, const char *const values[PF_OPTION_COUNT],
                       struct pf_text *out)
{
    pf_text_add(
        out, "# A profile of pagefit. To change it: pagefit profile set PROGRAM OPTION...\nformat = %d\n\n",
        PF_PROFILE_FORMAT);
    for (size_t id = 0; id < PF_OPTION_COUNT; id++)
        if (values[id] && !add_setting(out, pf_options[id].name, values[id]))
            return false;
    for (const struct field *field = fields; field < fields + PF_COUNT(fields); field++) {
        pf_text_add(out, "\n%s = ", field->key);
        add_escaped(out, (const char *)profile + field->offset);
    }
    pf_text_add(out, "\n");
    char reason[8];
    struct pf_text why = PF_TEXT(reason);
    struct pf_profile read_back;
    return out->length + 1 < out->capacity &&
           pf_profile_parse((struct pf_slice){out->data, out->length}, &read_back, &why);
}
