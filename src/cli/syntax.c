#include "cli/syntax.h"

#include "base/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pf_read_switch(void *to, struct pf_given given)
{
    (void)given;
    *(bool *)to = true;
}

void pf_read_string(void *to, struct pf_given given)
{
    *(const char **)to = given.value;
}

void pf_read_count(void *to, struct pf_given given)
{
    uint64_t count;
    if (pf_parse_uint(pf_slice_of(given.value), &count) != 0 || count < 1 || count > given.flag->most)
        pf_die("--%s '%s': give a number from 1 to %zu", given.flag->name, given.value, given.flag->most);
    *(size_t *)to = count;
}

static double unit_of(struct pf_slice word)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"ms", 0.001},
                 {",s,sec,secs,second,seconds", 1},
                 {"m,min,mins,minute,minutes", 60},
                 {"h,hr,hour,hours", 3600}};
    for (size_t i = 0; i < PF_COUNT(units); i++)
        for (struct pf_slice rest = pf_slice_of(units[i].names), name; pf_slice_split(&rest, ",", &name);)
            if (name.length == word.length && strncasecmp(name.data, word.data, word.length) == 0)
                return units[i].seconds;
    return NAN;
}

/* A number with a unit, or hours:minutes:seconds as a batch script has it. */
void pf_read_time(void *to, struct pf_given given)
{
    const char *value = given.value;
    const double year = 365 * 24 * 3600.0;
    char *unit;
    double seconds = strtod(value, &unit);
    unsigned minutes, rest;
    int end = 0;
    if (sscanf(unit, ":%2u:%2u%n", &minutes, &rest, &end) == 2 && !unit[end])
        seconds = 3600 * seconds + 60 * minutes + rest;
    else
        seconds *= unit_of(pf_slice_trim(pf_slice_of(unit)));
    if (!(seconds > 0 && seconds <= year) || unit == value)
        pf_die("--%s '%s': give a time above 0, such as 90s, 10m, 2h or 1:30:00", given.flag->name, value);
    *(double *)to = seconds;
}

static void give(void *settings, const struct pf_option *option, const char *value, struct pf_given given)
{
    char flag[32];
    pf_format(flag, sizeof flag, "--%s", given.flag->name);
    pf_settings_give(settings, option, value, flag, given.typed);
}

static void read_setting(void *settings, struct pf_given given)
{
    give(settings, pf_option_find(pf_slice_of(given.flag->name)), given.value ? given.value : "yes", given);
}

/* A flag of hugectl is named after the region that it puts on hugetlb pages. --thp is for the heap. */
static void read_hugectl(void *settings, struct pf_given given)
{
    const char *name = given.flag->name;
    if (given.value && (strpbrk(given.value, ",=") || strlen(given.value) > 32))
        pf_die("%s: give one page size, as in --%s=2M", given.typed, name);
    size_t size;
    if (!given.value && pf_parse_size(pf_slice_of(given.next), &size) == 0)
        pf_die("%s takes its size after an =, so write --%s=%s", given.typed, name, given.next);
    bool thp = strcmp(name, "thp") == 0;
    char value[48];
    pf_format(value, sizeof value, "%s=%s", thp ? "heap" : name, given.value ? given.value : "auto");
    give(settings, &pf_options[PF_OPTION_PAGES], value, given);
    pf_format(value, sizeof value, "%s=%s", thp ? "heap" : name, thp ? "thp" : "hugetlb");
    give(settings, &pf_options[PF_OPTION_SOURCE], value, given);
}

static const char *const hugectl_flags[][2] = {
    {"heap", "as in hugectl: the heap on hugetlb pages; --heap=SIZE gives their size"},
    {"text", "likewise for the program's code"},
    {"data", "likewise for .data"},
    {"bss", "likewise for .bss"},
    {"shm", "likewise for System V shared memory"},
    {"thp", "as in hugectl: the heap on transparent huge pages"},
};
_Static_assert(PF_MAX_OWN_FLAGS + PF_OPTION_COUNT + PF_COUNT(hugectl_flags) + 1 <= PF_MAX_FLAGS, "no room");

const struct pf_flag *pf_flag_find(const struct pf_flag_list *flags, struct pf_slice name)
{
    for (const struct pf_flag *flag = flags->of; flag->name; flag++)
        if (pf_same_name(name, flag->name))
            return flag;
    return NULL;
}

void pf_syntax_flags(const struct pf_syntax *syntax, struct pf_flag_list *out)
{
    memset(out, 0, sizeof *out);
    memcpy(out->of, syntax->flags, sizeof syntax->flags);
    struct pf_flag *next = out->of;
    while (next->name)
        next++;
    for (size_t i = 0; syntax->takes_settings && i < PF_OPTION_COUNT; i++) {
        const struct pf_option *option = &pf_options[i];
        if (!pf_flag_find(out, pf_slice_of(option->name)))
            *next++ = (struct pf_flag){option->name, option->argument,         option->summary,
                                       read_setting, .letter = option->letter, .kind = PF_FLAG_SETTING};
    }
    for (size_t i = 0; syntax->takes_settings && i < PF_COUNT(hugectl_flags); i++)
        *next++ = (struct pf_flag){hugectl_flags[i][0], NULL, hugectl_flags[i][1], read_hugectl,
                                   .kind = PF_FLAG_HUGECTL};
    *next = (struct pf_flag){"help", NULL, "show this help", .letter = 'h', .kind = PF_FLAG_HELP};
}
