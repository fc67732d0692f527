/* The fields of the member `counters`. JSON has an object for each property of the standard events, and a
 * list of the events of --events. */
#include "report/counts.h"
#include "report/fields.h"

#include <string.h>

/* One event, of the process or of a thread. */
struct event_item {
    struct pf_report_counter counter;
    char name[PF_EXTRA_NAME_MAX];
    double per_second, per_1000;
};

static bool get_thread_event(const void *root, const void *owner, size_t event, void *item)
{
    const struct pf_report_tally *tally = owner;
    struct event_item *out = item;
    if (event >= pf_report_event_count(root))
        return false;
    out->counter.available = pf_tally_has(tally, event);
    out->counter.value = tally->values[event];
    if (event >= PF_EVENT_COUNT)
        pf_format(out->name, sizeof out->name, "%s", pf_report_event_label(root, event));
    out->per_second = pf_rate_per_second(root, tally, event);
    out->per_1000 = pf_rate_per_1000_instructions(tally, event);
    return true;
}

static const char *put_thread_event(void *owner, size_t event, const void *item)
{
    struct pf_report_tally *tally = owner;
    const struct pf_report_counter *counter = &((const struct event_item *)item)->counter;
    tally->known |= (unsigned)counter->available << event;
    tally->values[event] = counter->value;
    return NULL;
}

static bool get_event(const void *root, const void *owner, size_t event, void *item)
{
    struct pf_report_counter *out = &((struct event_item *)item)->counter;
    const struct pf_report *report = owner;
    struct pf_report_tally total = pf_report_total_tally(report);
    if (!get_thread_event(root, &total, event, item))
        return false;
    if (out->available)
        *out = report->counters.of[event];
    pf_format(out->reason, sizeof out->reason, "%s", pf_report_event_reason(report, event));
    return true;
}

static const char *put_event(void *owner, size_t event, const void *item)
{
    struct pf_report_counters *counters = &((struct pf_report *)owner)->counters;
    const struct event_item *from = item;
    counters->of[event] = from->counter;
    if (event >= PF_EVENT_COUNT) {
        memcpy(counters->extra_names[event - PF_EVENT_COUNT], from->name, sizeof from->name);
        counters->extra_count = event - PF_EVENT_COUNT + 1;
    }
    return NULL;
}

static const struct pf_adapter events = {get_event, put_event, 0},
                               extras = {get_event, put_event, PF_EVENT_COUNT},
                               thread_events = {get_thread_event, put_thread_event, 0},
                               thread_extras = {get_thread_event, put_thread_event, PF_EVENT_COUNT};

static const char *event_key(unsigned event)
{
    return pf_event_key(event);
}

/* clang-format off */

enum { EVENT, INFERRED, REASON, NAME, COUNT, PER_SECOND, PER_1000 };

#define PF_OWNER struct event_item
static const struct pf_field event_fields[] = {
    [EVENT] =      PF_ROW("event",       TEXT,  SAME,  PF_AT(counter.event), .mixed = "different events"),
    [INFERRED] =   PF_ROW("inferred",    FLAG,  MAX,   PF_AT(counter.inferred)),
    [REASON] =     PF_ROW("unavailable", TEXT,  FIRST, PF_AT(counter.reason)),
    /* A thread has only the rest. */
    [NAME] =       PF_ROW("name",        TEXT,  NONE,  PF_AT(name)),
    [COUNT] =      PF_ROW("count",       COUNT, SUM,   PF_AT(counter.value), PF_IF(counter.available),
                                                       .needs_all = true),
    [PER_SECOND] = PF_ROW("per_second",  REAL,  NONE,  PF_AT(per_second), PF_DERIVED),
    [PER_1000] =   PF_ROW("per_1000_instructions", REAL, NONE, PF_AT(per_1000), PF_DERIVED),
    {0},
};
#undef PF_OWNER

/* clang-format on */

_Static_assert(offsetof(struct event_item, counter) == 0, "the table must also merge a bare counter");

/* Returns the number of events of --events if there is none such. */
static size_t find_extra(const struct pf_report_counters *counters, const char *name)
{
    size_t i = 0;
    while (i < counters->extra_count && strcmp(counters->extra_names[i], name) != 0)
        i++;
    return i;
}

/* Events of --events are matched by name. */
static void merge_events(void *total, const void *added, bool first)
{
    static const struct pf_report_counter uncounted = {.reason = "not every report has it"};
    struct pf_report_counters *sum = &((struct pf_report *)total)->counters;
    const struct pf_report_counters *part = &((const struct pf_report *)added)->counters;
    for (size_t i = 0; i < part->extra_count && sum->extra_count < PF_MAX_EXTRA_EVENTS; i++) {
        if (find_extra(sum, part->extra_names[i]) < sum->extra_count)
            continue;
        memcpy(sum->extra_names[sum->extra_count], part->extra_names[i], sizeof sum->extra_names[0]);
        sum->of[PF_EVENT_COUNT + sum->extra_count++] = first ? (struct pf_report_counter){0} : uncounted;
    }
    for (size_t i = 0; i < PF_EVENT_COUNT + sum->extra_count; i++) {
        size_t found =
            i < PF_EVENT_COUNT ? i : PF_EVENT_COUNT + find_extra(part, sum->extra_names[i - PF_EVENT_COUNT]);
        pf_merge(event_fields, &sum->of[i],
                 found < PF_EVENT_COUNT + part->extra_count ? &part->of[found] : &uncounted, first);
    }
}

/* clang-format off */

#define EACH(adapter, property) PF_THROUGH(adapter, struct event_item, PF_EVENT_COUNT), .name = event_key, \
                                .members = &event_fields[property]
#define EXTRAS(adapter, from) PF_THROUGH(adapter, struct event_item, PF_MAX_EXTRA_EVENTS), .members = &event_fields[from]

#define PF_OWNER struct pf_report_tally
static const struct pf_field tally_fields[] = {
    PF_ROW("omp_thread",            INDEX, NONE, PF_AT(omp_thread)),
    PF_ROW("tid",                   COUNT, NONE, PF_AT(tid), PF_OR_NULL),
    PF_ROW("thread_count",          COUNT, NONE, PF_AT(threads), PF_OR_NULL),
    PF_ROW("ended",                 FLAG,  NONE, PF_AT(ended)),
    PF_ROW("cpu_us",                COUNT, NONE, PF_AT(cpu_us)),
    PF_ROW(NULL,                    KEYED, NONE, EACH(thread_events, COUNT)),
    PF_ROW("per_second",            KEYED, NONE, EACH(thread_events, PER_SECOND), PF_DERIVED),
    PF_ROW("per_1000_instructions", KEYED, NONE, EACH(thread_events, PER_1000), PF_DERIVED),
    PF_ROW("extra",                 LIST,  NONE, EXTRAS(thread_extras, NAME)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report
const struct pf_field pf_count_fields[] = {
    PF_ROW(NULL,                    KEYED, CUSTOM, EACH(events, COUNT), .merge_with = merge_events),
    PF_ROW("unavailable",           TEXT,  FIRST,  PF_AT(counters.unavailable)),
    PF_ROW("reasons",               KEYED, NONE,   EACH(events, REASON)),
    PF_ROW("events",                KEYED, NONE,   EACH(events, EVENT)),
    PF_ROW("inferred",              KEYED, NONE,   EACH(events, INFERRED)),
    PF_ROW("missed_ms",             COUNT, MAX,    PF_AT(counters.missed_ms)),
    PF_ROW("per_second",            KEYED, NONE,   EACH(events, PER_SECOND), PF_DERIVED),
    PF_ROW("per_1000_instructions", KEYED, NONE,   EACH(events, PER_1000), PF_DERIVED),
    PF_ROW("extra",                 LIST,  NONE,   EXTRAS(extras, EVENT)),
    PF_ROW("by_thread",             LIST,  NONE,   PF_ARRAY(tallies.of), PF_LENGTH(tallies.count),
                                                   .members = tally_fields),
    {0},
};
#undef PF_OWNER

/* clang-format on */
