/* How settings and notes are spelled. */
#include "cli/tune/tuning.h"

#include "cli/json_output.h"

#include <string.h>

void pf_tune_add_flags(const struct pf_tuning *tuning, size_t setting, bool whole,
                       struct pf_tune_words *words)
{
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        const char *value = tuning->candidates.of[setting].values[id];
        if (!value[0])
            value = whole ? tuning->request.fixed[id] : NULL;
        if (!value)
            continue;
        const struct pf_option *option = &pf_options[id];
        bool on = true;
        if (!option->argument)
            pf_parse_bool(pf_slice_of(value), &on);
        pf_format(words->flags[id], sizeof words->flags[id], "--%s%s", on ? "" : "no-", option->name);
        words->of[words->count++] = words->flags[id];
        if (option->argument)
            words->of[words->count++] = (char *)value;
    }
}

struct pf_value pf_tune_name(const struct pf_tuning *tuning, size_t setting)
{
    struct pf_value name;
    struct pf_text text = PF_TEXT(name.text);
    struct pf_tune_words words = {0};
    pf_tune_add_flags(tuning, setting, false, &words);
    if (setting != PF_SEARCH_PLAIN && !words.count)
        pf_tune_add_flags(tuning, setting, true, &words);
    for (size_t i = 0; i < words.count; i++)
        pf_text_add(&text, "%s%s", i ? " " : "", words.of[i]);
    if (!words.count)
        pf_text_add(&text, "plain");
    return name;
}

void pf_tune_note(struct pf_tuning *tuning, const char *format, ...)
{
    char sentence[600];
    struct pf_text text = PF_TEXT(sentence);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    json_t *note = pf_json_text(sentence);
    bool is_new = text.length;
    for (size_t i = 0; i < json_array_size(tuning->notes); i++)
        is_new &= !json_equal(note, json_array_get(tuning->notes, i));
    if (is_new)
        json_array_append(tuning->notes, note);
    json_decref(note);
}
