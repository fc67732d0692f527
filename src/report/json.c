#include "report/json.h"

#include "os/page_sizes.h"
#include "report/advice.h"
#include "report/counts.h"
#include "report/hot_spots.h"
#include "report/json_values.h"

#include <errno.h>
#include <stdlib.h>

struct pf_jansson pf_jansson;

static bool load_jansson(void)
{
    static const char *const files[] = {"libjansson.so.4", "libjansson.so", NULL};
    static const char *const names[] = {PF_JANSSON_SYMBOLS(PF_LIBRARY_NAME) NULL};
    return pf_library_load(files, names, &pf_jansson) == 0;
}

/* The members stand one to a line, which the formatter would undo. */
/* clang-format off */

static json_t *build_share(const void *item)
{
    const struct pf_report_share *share = item;
    return pf_jansson.json_pack("{so ss so sb}",
        "page_size", number_if(share->page_size, share->page_size),
        "source", pf_source_name(share->source),
        "bytes", number(share->bytes),
        "inferred", share->inferred);
}

static json_t *build_region(const void *item)
{
    const struct pf_report_region *region = item;
    const struct pf_report_share *share = pf_report_main_share(region);
    size_t page_size = share ? share->page_size : pf_os_base_page_size();
    size_t wanted = region->wanted_page_size;
    bool inferred = false;
    for (size_t i = 0; i < region->share_count; i++)
        inferred |= region->shares[i].inferred;
    return pf_jansson.json_pack("{ss ss so so so so so so so so sb sb so}",
        "kind", pf_report_region_name(region),
        "source", pf_source_name(share ? share->source : PF_SOURCE_BASE),
        "page_size", number_if(page_size, page_size),
        "resident_bytes", number(pf_report_resident_bytes(region)),
        "large_bytes", number(pf_report_large_bytes(region)),
        "mapped_bytes", number(region->mapped_bytes),
        "thin_bytes", number_if(region->has_use, region->thin_bytes),
        "excess_bytes", number_if(region->has_use, region->excess_bytes),
        "split_bytes", number(region->split_bytes),
        "wanted_page_size", number_if(wanted, wanted == PF_PAGES_BASE ? pf_os_base_page_size() : wanted),
        "fell_back", region->fell_back,
        "inferred", inferred,
        "pages", ARRAY_OF(build_share, region->shares, region->share_count));
}

static json_t *build_thread(const void *item)
{
    const struct pf_report_thread *thread = item;
    return pf_jansson.json_pack("{so so so so so}",
        "omp_thread", index_or_null(thread->omp_thread),
        "tid", number_if(thread->tid > 0, (uint64_t)thread->tid),
        "cpus", text_or_null(thread->cpus),
        "seen", text_or_null(thread->seen),
        "node", index_or_null(thread->node));
}

static json_t *build_note(const void *item)
{
    const struct pf_note *note = item;
    return pf_jansson.json_pack("{ss so so}",
        "level", pf_note_level_name(note->level),
        "topic", text(note->topic),
        "message", text(note->message));
}

static json_t *build_usage(const struct pf_report_usage *usage)
{
    return !usage->known ? null_value() : pf_jansson.json_pack("{so so so}",
        "user_ms", number(usage->user_ms),
        "system_ms", number(usage->system_ms),
        "peak_bytes", number_if(usage->peak_bytes, usage->peak_bytes));
}

static json_t *build_advice(const struct pf_report *report)
{
    struct pf_advice advice = pf_report_advice(report);
    return pf_jansson.json_pack("{ss so}", "kind", advice.kind, "message", text(advice.message));
}

static json_t *build_report(const struct pf_report *report)
{
    const struct pf_report_binding *binding = &report->binding;
    size_t region_count = *report->regions_unavailable ? 0 : report->region_count;
    return pf_jansson.json_pack("{si ss so so so so so so so so so s{so so} so so so so so so so so}",
        "format", PF_REPORT_FORMAT,
        "version", PF_VERSION,
        "program", text_or_null(report->program),
        "host", text_or_null(report->host),
        "pid", number_if(report->pid > 0, (uint64_t)report->pid),
        "rank", index_or_null(report->rank),
        "rank_count", number_if(report->rank >= 0 && report->rank_count > 0, (uint64_t)report->rank_count),
        "processes", number(pf_max(report->processes, 1)),
        "elapsed_ms", number(report->elapsed_ms),
        "regions", ARRAY_OF(build_region, report->regions, region_count),
        "regions_unavailable", text_or_null(report->regions_unavailable),
        "binding", "policy", text_or_null(binding->policy), "reason", text_or_null(binding->reason),
        "threads", ARRAY_OF(build_thread, binding->threads, binding->thread_count),
        "placement", pf_report_placement_json(&report->placement),
        "migration", pf_report_migration_json(&report->migration),
        "counters", pf_report_counts_json(report),
        "profile", pf_report_spots_json(&report->hot_spots),
        "usage", build_usage(&report->usage),
        "advice", build_advice(report),
        "notes", ARRAY_OF(build_note, report->notes, report->note_count));
}

/* clang-format on */

json_t *pf_report_to_json(const struct pf_report *report)
{
    return load_jansson() ? build_report(report) : NULL;
}

int pf_report_to_text(const struct pf_report *report, char **out)
{
    if (!load_jansson())
        return -ELIBACC;
    json_t *value = build_report(report);
    if (!value)
        return -ENOMEM;
    /* The buffer is ours, since the program may have given jansson an allocator of its own. */
    size_t length = pf_jansson.json_dumpb(value, NULL, 0, PF_REPORT_JSON_FLAGS);
    char *buffer = length ? calloc(length + 2, 1) : NULL;
    bool done = buffer && pf_jansson.json_dumpb(value, buffer, length, PF_REPORT_JSON_FLAGS) == length;
    pf_jansson.json_delete(value);
    if (!done) {
        free(buffer);
        return -ENOMEM;
    }
    buffer[length] = '\n';
    *out = buffer;
    return 0;
}
