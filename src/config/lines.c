#include "config/lines.h"

#include "base/spelling.h"

#include <string.h>

static bool take_prefix(struct pf_slice *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || !pf_same_name((struct pf_slice){text->data, length}, prefix))
        return false;
    *text = (struct pf_slice){text->data + length, text->length - length};
    return true;
}

static bool is_comment(struct pf_slice text)
{
    return !text.length || text.data[0] == '#' || text.data[0] == ';';
}

/* Drops the quotes around `value` and the comment after it. False if the quotes do not pair. */
static bool bare_value(struct pf_slice *value)
{
    const char *data = value->data;
    if (value->length && (data[0] == '"' || data[0] == '\'')) {
        const char *end = memchr(data + 1, data[0], value->length - 1);
        if (!end)
            return false;
        struct pf_slice rest = {end + 1, (size_t)(data + value->length - end - 1)};
        *value = (struct pf_slice){data + 1, (size_t)(end - data - 1)};
        return is_comment(pf_slice_trim(rest));
    }
    /* A comment starts only after a blank, so that a path may contain # or ;. */
    for (size_t i = 0; i < value->length; i++)
        if (is_comment((struct pf_slice){data + i, 1}) && (!i || data[i - 1] == ' ' || data[i - 1] == '\t'))
            value->length = i;
    return true;
}

/* Removes the key and the = or : from `line`, leaving the value. Lines are often pasted from a command or a
 * job script, so `--key` and `export PAGEFIT_KEY` are accepted too. */
static struct pf_slice take_key(struct pf_slice *line, bool *has_sign)
{
    if (take_prefix(line, "export "))
        *line = pf_slice_trim(*line);
    struct pf_slice key = {line->data, 0};
    while (key.length < line->length && !strchr("=: \t", key.data[key.length]))
        key.length++;
    *line = pf_slice_trim((struct pf_slice){line->data + key.length, line->length - key.length});
    *has_sign = take_prefix(line, "=") || take_prefix(line, ":");
    *line = pf_slice_trim(*line);
    if (!take_prefix(&key, "--"))
        take_prefix(&key, PF_VARIABLE_PREFIX);
    return key;
}

/* Text copied from a web page or a word processor has no-break spaces and curly quotes, and concatenated
 * files have a BOM inside. Consumes one character of `text`, and returns its ASCII equivalent. */
static char take_plain_byte(struct pf_slice *text)
{
    static const struct {
        const char *fancy;
        char plain;
    } forms[] = {{"\xC2\xA0", ' '},     {"\xEF\xBB\xBF", ' '},  {"\xE2\x80\x9C", '"'},
                 {"\xE2\x80\x9D", '"'}, {"\xE2\x80\x98", '\''}, {"\xE2\x80\x99", '\''}};
    for (size_t i = 0; i < PF_COUNT(forms) && (unsigned char)text->data[0] > 0x7F; i++)
        if (take_prefix(text, forms[i].fancy))
            return forms[i].plain;
    text->length--;
    return *text->data++;
}

/* A line ends in LF, CR LF or CR. Returns its length, which may exceed that of the buffer. */
static size_t copy_line(struct pf_line *line)
{
    size_t length = 0;
    while (line->rest.length && !take_prefix(&line->rest, "\r\n")) {
        char byte = take_plain_byte(&line->rest);
        if (byte == '\n' || byte == '\r')
            break;
        if (length < sizeof line->buffer)
            line->buffer[length] = byte;
        length++;
    }
    return length;
}

bool pf_line_next(struct pf_line *line)
{
    while (line->rest.length) {
        size_t length = copy_line(line);
        line->number++;
        line->whole = pf_slice_trim((struct pf_slice){line->buffer, pf_min(length, sizeof line->buffer)});
        if (is_comment(line->whole) || pf_slice_is(line->whole, "[pagefit]"))
            continue;
        line->value = line->whole;
        line->key = take_key(&line->value, &line->has_sign);
        line->form = line->whole.data[0] == '['     ? PF_LINE_SECTION
                     : length > sizeof line->buffer ? PF_LINE_TOO_LONG
                     : bare_value(&line->value)     ? PF_LINE_GOOD
                                                    : PF_LINE_BAD_QUOTES;
        return true;
    }
    return false;
}

const char *pf_lines_fault(struct pf_slice text)
{
    enum { MOST_STRANGE_LINES = 10 };
    if (text.length > PF_SETTINGS_FILE_MAX)
        return "it is larger than 64 KiB, which no file of settings is";
    if (text.length && memchr(text.data, '\0', text.length))
        return "it is UTF-16, or no text at all; save it as UTF-8";
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ' && (text.data[i] < '\t' || text.data[i] > '\r'))
            return "it holds control characters, so it is no text";
    size_t strange = 0;
    for (struct pf_line line = {.rest = text}; pf_line_next(&line);)
        strange += !pf_option_find(line.key);
    return strange > MOST_STRANGE_LINES ? "more than 10 of its lines are no settings" : NULL;
}

static void warn_of_unknown(struct pf_reading *reading, const char *origin, struct pf_slice key)
{
    const struct pf_option *meant = pf_option_guess(key);
    key.length = pf_min(key.length, 60);
    pf_reading_problem(reading, PF_PROBLEM_IGNORED,
                       "%s: '%.*s' is no setting, so the line is ignored. %s%s%s", origin, PF_SLICE_ARGS(key),
                       meant ? "Did you mean " : "For the list: pagefit run --help", meant ? meant->name : "",
                       meant ? "?" : "");
}

const struct pf_option *pf_line_apply(struct pf_reading *reading, const char *path,
                                      const struct pf_line *line)
{
    char origin[320], typed[400];
    pf_format(origin, sizeof origin, "%.300s:%u", path, line->number);
    pf_format(typed, sizeof typed, "%s: %.*s", origin, PF_SLICE_ARGS(line->whole));
    const struct pf_option *option = pf_option_find(line->key);
    if (line->form == PF_LINE_SECTION)
        pf_reading_reject(reading, pf_slice_of(typed), "the file has no sections; remove this line");
    else if (!option)
        warn_of_unknown(reading, origin, line->key.length ? line->key : line->whole);
    else if (line->form == PF_LINE_TOO_LONG)
        pf_reading_reject(reading, pf_slice_of(origin), "the line is too long");
    else if (line->form == PF_LINE_BAD_QUOTES)
        pf_reading_reject(reading, pf_slice_of(typed), "put the whole value between one pair of quotes");
    else if (pf_reading_set(reading, option,
                            option->argument || line->has_sign || line->value.length ? line->value
                                                                                     : pf_slice_of("yes"),
                            origin, pf_slice_of(typed)))
        return option;
    return NULL;
}
