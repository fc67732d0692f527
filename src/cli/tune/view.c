#include "cli/tune/view.h"

#include "cli/measure/stats.h"
#include "report/words.h"

#include <math.h>

static const struct pf_word unknown = {"-"};

const char *pf_text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double pf_number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    return number >= 0 && number < 1e16 ? number : NAN;
}

struct pf_word pf_count_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value) ? unknown : pf_count_word((uint64_t)value);
}

struct pf_word pf_duration_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value) ? unknown : pf_duration_word((uint64_t)(1000 * value));
}

struct pf_word pf_speedup_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value) ? unknown : pf_speedup_word(value, PF_FASTER);
}

static struct pf_word bytes_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value) ? unknown : pf_bytes_word((uint64_t)value);
}

static struct pf_word share_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value) ? unknown : pf_percent_word((uint64_t)(1e6 * fmin(value, 1)), 1000000);
}

static struct pf_word interval_cell(const json_t *object, const char *key)
{
    double value = pf_number_in(object, key);
    return isnan(value)
               ? unknown
               : pf_interval_word((struct pf_interval){NAN, value, pf_number_in(object, "speedup_high")});
}

static struct pf_word seconds_cell(const json_t *object, const char *key)
{
    struct pf_word word = unknown;
    double value = pf_number_in(object, key);
    if (!isnan(value))
        pf_format(word.text, sizeof word.text, "%.*f s", value < 100 ? 2 : 0, value);
    return word;
}

static struct pf_word median_cell(const json_t *object, const char *key)
{
    double median = json_number_value(json_object_get(object, key));
    return median > 0 ? pf_value_word(median) : unknown;
}

static struct pf_word length_cell(const json_t *object, const char *key)
{
    return pf_count_word(json_array_size(json_object_get(object, key)));
}

const struct pf_tuning_column pf_tuning_columns[PF_TUNING_COLUMNS] = {
    {"figure", "median", median_cell, 9},
    {"speed-up", "speedup", pf_speedup_cell, 9},
    {"95% interval", "speedup_low", interval_cell, 14},
    {"runs", "figures", length_cell, 5},
    {"peak memory", "peak_bytes", bytes_cell, 11},
    {"system", "system_seconds", seconds_cell, 8},
    {"DTLB misses", "dtlb_misses", pf_count_cell, 12},
    {"large", "large_share", share_cell, 6},
};

const char *pf_tuning_heading(const json_t *tuning, size_t column)
{
    bool by_time = !*pf_text_in(json_object_get(tuning, "metric"), "pattern");
    return column == 0 && by_time ? "seconds" : pf_tuning_columns[column].heading;
}
