/* For the files that show a tuning: its members as words. One that is absent or of another type is unknown.
 */
#pragma once

#include "cli/measure/stats.h"
#include "report/words.h"

#include <jansson.h>
#include <math.h>

static inline const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* NAN unless it is a figure that a tuning can have. */
static inline double number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    return number >= 0 && number < 1e16 ? number : NAN;
}

static inline struct pf_word fixed_word(double value, const char *unit)
{
    struct pf_word word = {"-"};
    if (!isnan(value))
        pf_format(word.text, sizeof word.text, "%.*f%s", value < 100 ? 2 : 0, value, unit);
    return word;
}

static inline struct pf_word whole_word(struct pf_word (*spell)(uint64_t), double value)
{
    return isnan(value) ? (struct pf_word){"-"} : spell((uint64_t)value);
}

static inline struct pf_word share_word(uint64_t millionths)
{
    return pf_percent_word(pf_min(millionths, 1000000), 1000000);
}

static inline struct pf_word interval_word(const json_t *setting)
{
    struct pf_word word = {"-"};
    double low = number_of(setting, "speedup_low"), high = number_of(setting, "speedup_high");
    if (!isnan(low) && !isnan(high))
        pf_format(word.text, sizeof word.text, "%s to %s", fixed_word(low, "").text,
                  fixed_word(high, "").text);
    return word;
}

static inline struct pf_word median_word(const json_t *setting)
{
    double median = json_number_value(json_object_get(setting, "median"));
    return median > 0 ? pf_value_word(median) : (struct pf_word){"-"};
}
