/* The fields at the top of a report, and those of its smaller parts. */
#include "report/fields.h"

#include "report/advice.h"
#include "report/counts.h"
#include "report/words.h"

static const char *level_name(unsigned level)
{
    return pf_note_level_name(level);
}

static const char *spot_kind_name(unsigned kind)
{
    return pf_spot_kind_name(kind);
}

static const char *cause_name(unsigned cause)
{
    return pf_sample_cause_name(cause);
}

static bool get_spot(const void *root, const void *owner, size_t index, void *item)
{
    (void)root;
    const struct pf_spots *spots = owner;
    *(struct pf_spot *)item = spots->of[index];
    return index < spots->count;
}

static const char *put_spot(void *owner, size_t index, const void *item)
{
    (void)index;
    struct pf_spots *spots = owner;
    pf_spots_add(spots->of, &spots->count, PF_MAX_SPOTS, item);
    return NULL;
}

/* What is worked out from the whole report when it is written. */
struct derived {
    unsigned format;
    double walk_share;
    char version[32], advice_kind[32], advice[sizeof((struct pf_advice *)0)->message];
};

static bool get_derived(const void *root, const void *owner, size_t index, void *item)
{
    (void)owner, (void)index;
    struct derived *out = item;
    struct pf_advice advice = pf_report_advice(root);
    struct pf_report_tally total = pf_report_total_tally(root);
    *out = (struct derived){
        .format = PF_REPORT_FORMAT, .walk_share = pf_walk_share(&total), .version = PF_VERSION};
    pf_format(out->advice_kind, sizeof out->advice_kind, "%s", advice.kind);
    pf_format(out->advice, sizeof out->advice, "%s", advice.message);
    return true;
}

static const struct pf_adapter spots = {get_spot, put_spot, 0}, derived = {get_derived, NULL, 0};

/* The rows stand in columns, which the formatter would undo. */
/* clang-format off */

#define PF_OWNER struct pf_spot
static const struct pf_field spot_fields[] = {
    PF_ROW("kind",     ENUM,  NONE, PF_AT(kind), .name = spot_kind_name, .capacity = PF_SPOT_KINDS,
                                    .other = PF_SPOT_OTHER),
    PF_ROW("name",     TEXT,  NONE, PF_AT(name)),
    PF_ROW("object",   TEXT,  NONE, PF_AT(object)),
    PF_ROW("source",   TEXT,  NONE, PF_AT(source)),
    PF_ROW("caller",   TEXT,  NONE, PF_AT(caller)),
    PF_ROW("address",  COUNT, NONE, PF_AT(address), PF_OR_NULL),
    PF_ROW("bytes",    COUNT, NONE, PF_AT(bytes), PF_OR_NULL),
    PF_ROW("inferred", FLAG,  NONE, PF_AT(inferred)),
    PF_ROW("value",    COUNT, NONE, PF_AT(weight)),
    {0},
};
#undef PF_OWNER

#define SPOTS(key) .members = (const struct pf_field[]){ \
    PF_ROW(key, LIST, ITEMS, PF_THROUGH(spots, struct pf_spot, PF_MAX_SPOTS), .members = spot_fields), {0}}

#define PF_OWNER struct pf_spot_table
static const struct pf_field table_fields[] = {
    PF_ROW("event",   TEXT,   SAME,  PF_AT(event), .mixed = "different events"),
    PF_ROW("samples", COUNT,  SUM,   PF_AT(samples)),
    PF_ROW("total",   COUNT,  SUM,   PF_AT(total)),
    PF_ROW(NULL,      OBJECT, ITEMS, PF_AT(functions), SPOTS("functions")),
    PF_ROW(NULL,      OBJECT, ITEMS, PF_AT(data), SPOTS("data")),
    {0},
};
static const struct pf_field table_or_null[] = {
    PF_ROW(NULL, OBJECT, ITEMS, .size = sizeof(PF_OWNER), PF_IF(sampled), .members = table_fields)};
#undef PF_OWNER

#define PF_OWNER struct pf_hot_spots
static const struct pf_field profile_fields[] = {
    PF_ROW(NULL,                KEYED, ITEMS, PF_ARRAY(tables), .name = cause_name, .members = table_or_null),
    PF_ROW("by_signal",         FLAG,  MAX,   PF_AT(by_signal)),
    PF_ROW("threads_left_out",  COUNT, SUM,   PF_AT(threads_left_out)),
    PF_ROW("lost_samples",      COUNT, SUM,   PF_AT(lost_samples)),
    PF_ROW("unavailable",       TEXT,  FIRST, PF_AT(unavailable)),
    PF_ROW("data_unavailable",  TEXT,  FIRST, PF_AT(data_unavailable)),
    PF_ROW("names_unavailable", TEXT,  FIRST, PF_AT(names_unavailable)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_thread
static const struct pf_field thread_fields[] = {
    PF_ROW("omp_thread", INDEX, NONE, PF_AT(omp_thread)),
    PF_ROW("tid",        COUNT, NONE, PF_AT(tid), PF_OR_NULL),
    PF_ROW("cpus",       TEXT,  NONE, PF_AT(cpus)),
    PF_ROW("seen",       TEXT,  NONE, PF_AT(seen)),
    PF_ROW("node",       INDEX, NONE, PF_AT(node)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_binding
static const struct pf_field binding_fields[] = {
    PF_ROW("policy", TEXT, SAME, PF_AT(policy)),
    PF_ROW("reason", TEXT, NONE, PF_AT(reason)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_usage
static const struct pf_field usage_fields[] = {
    PF_ROW("user_ms",    MILLISECONDS, SUM, PF_AT(user_ms)),
    PF_ROW("system_ms",  MILLISECONDS, SUM, PF_AT(system_ms)),
    PF_ROW("peak_bytes", BYTES,        SUM, PF_AT(peak_bytes), PF_OR_NULL),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_settings
static const struct pf_field settings_fields[] = {
    PF_ROW("regions",   TEXT, NONE, PF_AT(regions)),
    PF_ROW("keep_heap", FLAG, NONE, PF_AT(keep_heap)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_process_row
static const struct pf_field process_fields[] = {
    PF_ROW("program",         TEXT,         NONE, PF_AT(program)),
    PF_ROW("pid",             COUNT,        NONE, PF_AT(pid)),
    PF_ROW("state",           ENUM,         NONE, PF_AT(state), .name = pf_process_state_name,
                                                  .capacity = PF_STATE_KILLED + 1),
    PF_ROW("signal",          COUNT,        NONE, PF_AT(signal), PF_OR_NULL),
    PF_ROW("started_ms",      MILLISECONDS, NONE, PF_AT(started_ms)),
    PF_ROW("elapsed_ms",      MILLISECONDS, NONE, PF_AT(elapsed_ms)),
    PF_ROW("cpu_ms",          MILLISECONDS, NONE, PF_AT(cpu_ms)),
    PF_ROW("peak_bytes",      BYTES,        NONE, PF_AT(peak_bytes)),
    PF_ROW("anonymous_bytes", BYTES,        NONE, PF_AT(anonymous_bytes)),
    PF_ROW("large_bytes",     BYTES,        NONE, PF_AT(large_bytes)),
    PF_ROW("threads",         COUNT,        NONE, PF_AT(threads)),
    PF_ROW("cpus",            TEXT,         NONE, PF_AT(cpus)),
    PF_ROW("page_faults",     COUNT,        NONE, PF_AT(page_faults)),
    PF_ROW("dtlb_misses",     COUNT,        NONE, PF_AT(dtlb_misses), PF_IF(has_dtlb_misses)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_note
static const struct pf_field note_fields[] = {
    PF_ROW("level",   ENUM, NONE, PF_AT(level), .name = level_name, .capacity = PF_NOTE_FALLBACK + 1),
    PF_ROW("topic",   TEXT, NONE, PF_AT(topic)),
    PF_ROW("message", TEXT, NONE, PF_AT(message)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct derived
static const struct pf_field head_fields[] = {
    PF_ROW("format",  COUNT, NONE, PF_AT(format)),
    PF_ROW("version", TEXT,  NONE, PF_AT(version)),
    {0},
};
static const struct pf_field walk_fields[] = {
    PF_ROW("walk_share", REAL, NONE, PF_AT(walk_share)),
    {0},
};
static const struct pf_field advice_fields[] = {
    PF_ROW("kind",    TEXT, NONE, PF_AT(advice_kind)),
    PF_ROW("message", TEXT, NONE, PF_AT(advice)),
    {0},
};
#undef PF_OWNER

#define WORKED_OUT(fields) PF_THROUGH(derived, struct derived, 1), PF_DERIVED, .members = (fields)

#define PF_OWNER struct pf_report
const struct pf_field pf_report_fields[] = {
    PF_ROW(NULL,         OBJECT, NONE,  WORKED_OUT(head_fields)),
    PF_ROW("program",    TEXT,   SAME,  PF_AT(program)),
    PF_ROW("host",       TEXT,   SAME,  PF_AT(host)),
    PF_ROW("batch_job",  TEXT,   SAME,  PF_AT(batch_job)),
    PF_ROW("pid",        COUNT,  NONE,  PF_AT(pid), PF_OR_NULL),
    PF_ROW("rank",       INDEX,  NONE,  PF_AT(rank)),
    PF_ROW("rank_count", COUNT,  MAX,   PF_AT(rank_count), PF_OR_NULL),
    PF_ROW("processes",  COUNT,  NONE,  PF_AT(processes), .at_least_one = true),
    PF_ROW("partial",    FLAG,   MAX,   PF_AT(partial)),
    PF_ROW("signal",     COUNT,  MAX,   PF_AT(signal), PF_OR_NULL),
    /* Ranks run side by side, so the job's time is the longest. */
    PF_ROW("elapsed_ms", COUNT,  MAX,   PF_AT(elapsed_ms)),
    PF_ROW("settings",   OBJECT, NONE,  PF_AT(settings), PF_IF(settings.known), .members = settings_fields),
    PF_ROW("memory",     OBJECT, ITEMS, PF_AT(memory), PF_IF(memory.known), .needs_all = true,
                                        .members = pf_memory_fields),
    PF_ROW("regions",    LIST,   ITEMS, PF_THROUGH(pf_region_adapter, struct pf_region_item, PF_REGION_COUNT + 1),
                                        .members = pf_region_fields, .required = true),
    PF_ROW("regions_unavailable", TEXT, NONE, PF_AT(regions_unavailable)),
    PF_ROW("binding",    OBJECT, ITEMS, PF_AT(binding), .members = binding_fields),
    PF_ROW("threads",    LIST,   NONE,  PF_ARRAY(binding.threads), PF_LENGTH(binding.thread_count),
                                        .members = thread_fields),
    PF_ROW("placement",  OBJECT, ITEMS, PF_AT(placement), .members = pf_placement_fields),
    PF_ROW("migration",  OBJECT, ITEMS, PF_AT(migration), .members = pf_migration_fields),
    PF_ROW("counters",   OBJECT, ITEMS, .size = sizeof(PF_OWNER), .members = pf_count_fields),
    PF_ROW(NULL,         OBJECT, NONE,  WORKED_OUT(walk_fields)),
    PF_ROW("profile",    OBJECT, ITEMS, PF_AT(hot_spots), PF_IF(hot_spots.wanted), .members = profile_fields),
    PF_ROW("usage",      OBJECT, ITEMS, PF_AT(usage), PF_IF(usage.known), .needs_all = true,
                                        .members = usage_fields),
    PF_ROW("saved",      OBJECT, ITEMS, PF_AT(saved), PF_IF(saved.known), .members = pf_savings_fields),
    PF_ROW("timeline",   LIST,   NONE,  PF_ARRAY(timeline.of), PF_LENGTH(timeline.count),
                                        .members = pf_moment_fields),
    PF_ROW("by_process", LIST,   NONE,  PF_ARRAY(by_process.of), PF_LENGTH(by_process.count),
                                        .members = process_fields),
    PF_ROW("advice",     OBJECT, NONE,  WORKED_OUT(advice_fields)),
    PF_ROW("notes",      LIST,   NONE,  PF_ARRAY(notes), PF_LENGTH(note_count), .members = note_fields),
    {0},
};
#undef PF_OWNER

/* clang-format on */
