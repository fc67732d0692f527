#include "config/tuning.h"

#include "base/spelling.h"

#include <string.h>

/* A value is one of the `words`, and then its index, or else a number from `least` to `most`. */
static const struct key {
    const char *name;
    size_t offset;
    const char *words[3];
    unsigned least, most;
    const char *choices;
} keys[] = {
#define KEY(name, member) name, offsetof(struct pf_migration_tuning, member)
    {KEY("policy", policy), {"predictive", "competitive"}, 0, 0, "predictive or competitive"},
    {KEY("threshold", threshold), {0}, 100, 100000, "a ratio from 1 to 1000, such as 1.5"},
    {KEY("bounces", bounces), {0}, 1, PF_MAX_BOUNCES, "a number from 1 to 255"},
    {KEY("trigger", trigger), {"auto", "iterative", "periodic"}, 0, 0, "auto, iterative or periodic"},
    {KEY("period", period_ms), {0}, 10, 3600000, "a time from 10ms to 3600s; a bare number is milliseconds"},
    {KEY("pages", pages), {"all"}, 1, 1000000000, "all, or a number from 1 up"},
    {KEY("scan", scan), {"sequential", "strided", "random"}, 0, 0, "sequential, strided or random"},
    {KEY("thread", thread), {"manager", "master"}, 0, 0, "manager or master"},
#undef KEY
};

_Static_assert(sizeof(struct pf_migration_tuning) == PF_COUNT(keys) * sizeof(unsigned),
               "each member is one unsigned");

static bool is(const struct key *key, const char *name)
{
    return strcmp(key->name, name) == 0;
}

static bool drop_suffix(struct pf_slice *value, const char *suffix)
{
    size_t length = strlen(suffix);
    if (value->length <= length ||
        !pf_slice_is((struct pf_slice){value->data + value->length - length, length}, suffix))
        return false;
    value->length -= length;
    return true;
}

/* Parses a decimal number and multiplies it by `scale`. The product must be an integer. */
static bool parse_scaled(struct pf_slice value, uint64_t scale, uint64_t *out)
{
    struct pf_slice whole;
    pf_slice_split(&value, ".", &whole);
    if (pf_parse_uint(whole, out) != 0 || *out > UINT32_MAX)
        return false;
    *out *= scale;
    value = pf_slice_trim(value);
    for (size_t i = 0; i < value.length; i++) {
        unsigned digit = (unsigned)(value.data[i] - '0');
        scale /= 10;
        if (digit > 9 || (digit && !scale))
            return false;
        *out += digit * scale;
    }
    return true;
}

static bool parse_value(const struct key *key, struct pf_slice value, unsigned *out)
{
    for (*out = 0; *out < PF_COUNT(key->words) && key->words[*out]; ++*out)
        if (pf_slice_is(value, key->words[*out]))
            return true;
    uint64_t scale = is(key, "threshold") ? 100 : 1, number = 0;
    if (is(key, "period") && !drop_suffix(&value, "ms") && drop_suffix(&value, "s"))
        scale = 1000;
    if (!key->most || !parse_scaled(value, scale, &number) || number < key->least || number > key->most)
        return false;
    *out = (unsigned)number;
    return true;
}

bool pf_tuning_set(struct pf_slice name, struct pf_slice value, struct pf_migration_tuning *tuning,
                   struct pf_text *why)
{
    for (const struct key *key = keys; key < keys + PF_COUNT(keys); key++) {
        unsigned number;
        if (!pf_same_name(name, key->name))
            continue;
        if (!value.length || !parse_value(key, value, &number)) {
            pf_text_add(why, "%s takes %s", key->name, key->choices);
            return false;
        }
        memcpy((char *)tuning + key->offset, &number, sizeof number);
        return true;
    }
    pf_text_add(why, "there is no key '%.*s'; the keys are", (int)pf_min(name.length, 40), name.data);
    for (size_t i = 0; i < PF_COUNT(keys); i++)
        pf_text_add(why, "%s %s", i ? "," : "", keys[i].name);
    return false;
}

bool pf_tuning_parse(struct pf_slice list, struct pf_migration_tuning *tuning, struct pf_text *why)
{
    struct pf_migration_tuning changed = *tuning;
    for (struct pf_slice item, name; pf_slice_split(&list, ",", &item);) {
        if (pf_slice_is(item, "default"))
            changed = PF_TUNING_DEFAULTS;
        else if (item.length && pf_slice_split(&item, "=", &name) &&
                 !pf_tuning_set(name, pf_slice_trim(item), &changed, why))
            return false;
    }
    *tuning = changed;
    return true;
}

static unsigned value_of(const struct pf_migration_tuning *tuning, const struct key *key)
{
    unsigned number;
    memcpy(&number, (const char *)tuning + key->offset, sizeof number);
    return number;
}

void pf_tuning_format(const struct pf_migration_tuning *tuning, struct pf_text *out)
{
    const char *comma = "";
    for (const struct key *key = keys; key < keys + PF_COUNT(keys); key++) {
        unsigned number = value_of(tuning, key);
        if (number == value_of(&PF_TUNING_DEFAULTS, key))
            continue;
        pf_text_add(out, "%s%s=", comma, key->name);
        comma = ",";
        if (number < PF_COUNT(key->words) && key->words[number])
            pf_text_add(out, "%s", key->words[number]);
        else if (is(key, "threshold"))
            pf_text_add(out, "%u.%02u", number / 100, number % 100);
        else
            pf_text_add(out, "%u%s", number, is(key, "period") ? "ms" : "");
    }
    if (!*comma)
        pf_text_add(out, "default");
}
