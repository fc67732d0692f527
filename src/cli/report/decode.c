#include "cli/report/decode.h"

#include "cli/report/counts.h"
#include "cli/report/decode_numa.h"
#include "cli/report/getters.h"
#include "cli/report/spots.h"

#include <string.h>

static struct pf_report_share decode_share(const json_t *json, const char *bytes_key, struct pf_text *problem)
{
    struct pf_report_share share = {.page_size = get_number(json, "page_size", MAX_BYTES, problem),
                                    .source = PF_SOURCE_BASE,
                                    .bytes = get_number(json, bytes_key, MAX_BYTES, problem),
                                    .inferred = get_flag(json, "inferred", problem)};
    const char *source = get_string(json, "source", problem);
    while (share.source != PF_SOURCE_AUTO && strcmp(source, pf_source_name(share.source)) != 0)
        share.source--;
    return share;
}

/* The least that a report may hold gives one large-page share, and leaves the rest on base pages. */
static void decode_totals(const json_t *json, struct pf_report_region *out, struct pf_text *problem)
{
    struct pf_report_share large = decode_share(json, "large_bytes", problem);
    uint64_t resident = get_number(json, "resident_bytes", MAX_BYTES, problem);
    if (large.bytes > resident)
        complain(problem, "large_bytes", "within \"resident_bytes\"");
    out->shares[1] = (struct pf_report_share){.source = PF_SOURCE_BASE, .bytes = resident - large.bytes};
    if (large.source == PF_SOURCE_BASE) {
        out->shares[1].page_size = large.page_size;
        large = (struct pf_report_share){.source = PF_SOURCE_AUTO, .bytes = large.bytes};
    }
    out->shares[0] = large;
    out->share_count = 2;
}

static void decode_region(const json_t *json, struct pf_report *out, struct pf_text *problem)
{
    struct pf_report_region region = {.wanted_page_size =
                                          get_number(json, "wanted_page_size", MAX_BYTES, problem),
                                      .fell_back = get_flag(json, "fell_back", problem),
                                      .mapped_bytes = get_number(json, "mapped_bytes", MAX_BYTES, problem)};
    region.has_use = json_is_integer(json_object_get(json, "thin_bytes"));
    region.thin_bytes = get_number(json, "thin_bytes", MAX_BYTES, problem);
    region.excess_bytes = get_number(json, "excess_bytes", MAX_BYTES, problem);
    region.split_bytes = get_number(json, "split_bytes", MAX_BYTES, problem);
    const char *kind = get_string(json, "kind", problem);
    while (region.kind < PF_REGION_COUNT && strcmp(kind, pf_region_name(region.kind)) != 0)
        region.kind++;
    decode_totals(json, &region, problem);

    /* The totals are the fields that every version has, so they win over shares that do not add up. */
    struct pf_report_region detailed = region;
    const json_t *pages = NULL;
    detailed.share_count = pf_min(get_objects(json, "pages", &pages, problem), PF_REPORT_MAX_SHARES);
    for (size_t i = 0; i < detailed.share_count; i++)
        detailed.shares[i] = decode_share(json_array_get(pages, i), "bytes", problem);
    bool agree = pages && pf_report_resident_bytes(&detailed) == pf_report_resident_bytes(&region) &&
                 pf_report_large_bytes(&detailed) == pf_report_large_bytes(&region);
    pf_report_add_region(out, agree ? &detailed : &region);
}

static void decode_binding(const json_t *json, struct pf_report_binding *out, struct pf_text *problem)
{
    const json_t *binding = get(json, "binding", JSON_OBJECT, problem), *threads = NULL;
    GET_TEXT(out->policy, binding, "policy", problem);
    GET_TEXT(out->reason, binding, "reason", problem);
    out->thread_count = pf_min(get_objects(json, "threads", &threads, problem), PF_REPORT_MAX_THREADS);
    for (size_t i = 0; i < out->thread_count; i++) {
        const json_t *from = json_array_get(threads, i);
        struct pf_report_thread *thread = &out->threads[i];
        thread->omp_thread = get_index(from, "omp_thread", problem);
        thread->tid = (int)get_number(from, "tid", INT_MAX, problem);
        thread->node = get_index(from, "node", problem);
        GET_TEXT(thread->cpus, from, "cpus", problem);
        GET_TEXT(thread->seen, from, "seen", problem);
    }
}

static void decode_note(const json_t *json, struct pf_note *out, struct pf_text *problem)
{
    const char *level = get_string(json, "level", problem);
    out->level = PF_NOTE_FALLBACK;
    while (out->level != PF_NOTE_INFO && strcmp(level, pf_note_level_name(out->level)) != 0)
        out->level--;
    GET_TEXT(out->topic, json, "topic", problem);
    GET_TEXT(out->message, json, "message", problem);
}

bool pf_report_decode(const json_t *json, struct pf_report *out, struct pf_text *problem)
{
    GET_TEXT(out->program, json, "program", problem);
    GET_TEXT(out->host, json, "host", problem);
    GET_TEXT(out->regions_unavailable, json, "regions_unavailable", problem);
    out->pid = (int)get_number(json, "pid", INT_MAX, problem);
    out->rank = get_index(json, "rank", problem);
    out->rank_count = (int)get_number(json, "rank_count", INT_MAX, problem);
    out->processes = (unsigned)get_number(json, "processes", UINT_MAX, problem);
    out->elapsed_ms = get_number(json, "elapsed_ms", INT64_MAX, problem);

    const json_t *list = NULL;
    for (size_t i = 0, count = get_objects(json, "regions", &list, problem); i < count; i++)
        decode_region(json_array_get(list, i), out, problem);
    if (!list)
        complain(problem, "regions", "there");
    decode_binding(json, &out->binding, problem);
    pf_report_decode_numa(json, out, problem);
    pf_report_decode_counts(json, out, problem);
    pf_report_decode_spots(json, &out->hot_spots, problem);
    out->note_count = pf_min(get_objects(json, "notes", &list, problem), PF_MAX_NOTES);
    for (size_t i = 0; i < out->note_count; i++)
        decode_note(json_array_get(list, i), &out->notes[i], problem);
    return !problem->length;
}
