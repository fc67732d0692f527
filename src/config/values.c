/* The options whose values are a switch, a word or a number. */
#include "config/values.h"

#include "config/reading.h"

#include <errno.h>
#include <string.h>

static bool parse_switch(struct pf_slice value, bool *out, struct pf_text *why)
{
    if (pf_parse_bool(value, out) == 0)
        return true;
    pf_text_add(why, "use yes or no");
    return false;
}

static void format_switch(bool on, struct pf_text *out)
{
    pf_text_add(out, on ? "yes" : "no");
}

#define SWITCH_TYPE(member)                                                                                  \
    static bool parse_##member(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)       \
    {                                                                                                        \
        return parse_switch(value, &reading->config->member, why);                                           \
    }                                                                                                        \
    static void format_##member(const struct pf_config *config, struct pf_text *out)                         \
    {                                                                                                        \
        format_switch(config->member, out);                                                                  \
    }                                                                                                        \
    const struct pf_option_type pf_##member##_type = {.parse = parse_##member, .format = format_##member}

SWITCH_TYPE(keep_heap);
SWITCH_TYPE(bind_pthreads);
SWITCH_TYPE(disable);
SWITCH_TYPE(strict);

static bool parse_verbosity(struct pf_config *config, enum pf_verbosity level, struct pf_slice value,
                            struct pf_text *why)
{
    bool on;
    if (!parse_switch(value, &on, why))
        return false;
    if (on || config->verbosity == level)
        config->verbosity = on ? level : PF_NORMAL;
    return true;
}

#define VERBOSITY_TYPE(name, level)                                                                          \
    static bool parse_##name(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)         \
    {                                                                                                        \
        return parse_verbosity(reading->config, level, value, why);                                          \
    }                                                                                                        \
    static void format_##name(const struct pf_config *config, struct pf_text *out)                           \
    {                                                                                                        \
        format_switch(config->verbosity == (level), out);                                                    \
    }                                                                                                        \
    const struct pf_option_type pf_##name##_type = {.parse = parse_##name, .format = format_##name}

VERBOSITY_TYPE(quiet, PF_QUIET);
VERBOSITY_TYPE(verbose, PF_VERBOSE);

static bool parse_reserve(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    /* A smaller value is probably a page count, or a size without its unit. A larger one exceeds any address
     * space. */
    const size_t least = 64 * PF_KIB, most = PF_GIB << 20;
    size_t size = 0;
    int error = pf_slice_is(value, "none") ? 0 : pf_parse_size(value, &size);
    if (error == -ERANGE || size > most) {
        pf_text_add(why, "that is more memory than a process can map");
    } else if (error) {
        pf_text_add(why, "that is no size; use one such as 512M or 6G");
    } else if (size && size < least) {
        pf_text_add(why,
                    "%zu bytes is less than any large page; give a size with its unit, such as 512M or 6G",
                    size);
    } else {
        reading->config->reserve = size;
        return true;
    }
    return false;
}

static void format_reserve(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->reserve ? pf_size_word(config->reserve).text : "none");
}

const struct pf_option_type pf_reserve_type = {.parse = parse_reserve, .format = format_reserve};

static bool parse_bind(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    char policy[PF_CONFIG_PATH_MAX] = "";
    if (value.length >= sizeof policy) {
        pf_text_add(why, "it is longer than %zu bytes; use ranges such as 0-63, or start=S:stride=K",
                    sizeof policy - 1);
        return false;
    }
    memcpy(policy, value.data, value.length);
    if (!reading->checks->bind(policy, why))
        return false;
    memcpy(reading->config->bind, policy, sizeof policy);
    reading->config->bind_is_others = reading->is_others;
    return true;
}

static void format_bind(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, "%s", config->bind);
}

const struct pf_option_type pf_bind_type = {.parse = parse_bind, .format = format_bind};

static bool parse_counters(struct pf_reading *reading, struct pf_slice value, struct pf_text *why)
{
    bool sample = pf_slice_is(value, "sample"), on = sample || pf_slice_is(value, "count");
    if (!on && !pf_slice_is(value, "none") && pf_parse_bool(value, &on) != 0) {
        pf_text_add(why, "there is no such value; use count, sample or off");
        return false;
    }
    reading->config->counters = sample ? PF_COUNTERS_SAMPLE : on ? PF_COUNTERS_COUNT : PF_COUNTERS_OFF;
    return true;
}

static void format_counters(const struct pf_config *config, struct pf_text *out)
{
    pf_text_add(out, config->counters == PF_COUNTERS_SAMPLE  ? "sample"
                     : config->counters == PF_COUNTERS_COUNT ? "count"
                                                             : "off");
}

const struct pf_option_type pf_counters_type = {.parse = parse_counters, .format = format_counters};
