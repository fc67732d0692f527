#include "cli/report/merge.h"

#include "base/hash.h"
#include "cli/allocate.h"
#include "report/fields.h"
#include "report/words.h"

#include <search.h>
#include <string.h>

const char *const pf_metric_headings[PF_METRIC_COUNT] = {
    "resident", "large", "page", "threads", "DTLB misses", "ITLB misses", "page faults"};

static struct pf_figure counter_figure(const struct pf_report_counter *counter)
{
    return (struct pf_figure){counter->available, counter->inferred, counter->value};
}

static struct pf_figures figures_of(const struct pf_report *report, size_t threads)
{
    struct pf_report_region all = pf_report_all_regions(report);
    const struct pf_report_share *share = pf_report_main_share(&all);
    struct pf_memory_use memory = pf_report_memory(report);
    uint64_t size = memory.anonymous_bytes;
    bool known = memory.known;
    return (struct pf_figures){{
        [PF_METRIC_SIZE] = {known, false, size},
        [PF_METRIC_LARGE_BYTES] = {known && size, memory.inferred, memory.large_bytes},
        [PF_METRIC_PAGE_SIZE] = {known && share && share->page_size, false, share ? share->page_size : 0},
        [PF_METRIC_THREADS] = {threads != 0, false, threads},
        [PF_METRIC_DTLB_MISSES] = counter_figure(&report->counters.dtlb_misses),
        [PF_METRIC_ITLB_MISSES] = counter_figure(&report->counters.itlb_misses),
        [PF_METRIC_PAGE_FAULTS] = counter_figure(&report->counters.page_faults),
    }};
}

struct pf_word pf_figure_word(const struct pf_figures *figures, enum pf_metric metric)
{
    const struct pf_figure *figure = &figures->of[metric];
    if (!figure->known)
        return (struct pf_word){"-"};
    struct pf_word word = metric == PF_METRIC_SIZE ? pf_bytes_word(figure->value)
                          : metric == PF_METRIC_LARGE_BYTES
                              ? pf_percent_word(figure->value, figures->of[PF_METRIC_SIZE].value)
                          : metric == PF_METRIC_PAGE_SIZE ? pf_size_word(figure->value)
                                                          : pf_count_word(figure->value);
    struct pf_word marked;
    pf_format(marked.text, sizeof marked.text, "%s%s", figure->inferred ? "~" : "", word.text);
    return marked;
}

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = pf_hash64(hash + (unsigned char)*text);
    return hash;
}

/* The order of an object's members does not count. */
static uint64_t hash_json(json_t *json)
{
    uint64_t hash = json_typeof(json) + (uint64_t)json_integer_value(json);
    if (json_is_string(json))
        hash += hash_text(json_string_value(json));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        hash += pf_hash64(hash_text(json_object_iter_key(at)) + hash_json(json_object_iter_value(at)));
    for (size_t i = 0; i < json_array_size(json); i++)
        hash = pf_hash64(hash) + hash_json(json_array_get(json, i));
    return pf_hash64(hash);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Without a process id, only its file tells one report from another that has the same figures. */
static int compare_contents(const void *left, const void *right)
{
    const struct pf_merge_row *a = left, *b = right;
    return a->hash != b->hash ? ORDER(a->hash, b->hash) : a->pid ? 0 : strcmp(a->file, b->file);
}

static void keep_trouble(struct pf_merge_row *row, enum pf_trouble trouble, const char *before,
                         const char *how)
{
    if (!row->troubles[trouble] && asprintf(&row->troubles[trouble], "%s%s", before, how) < 0)
        pf_need(NULL);
}

static void keep_troubles(struct pf_merge_row *row, const struct pf_report *report)
{
    for (const struct pf_note *note = report->notes; note < report->notes + report->note_count; note++) {
        if (note->level == PF_NOTE_FALLBACK)
            keep_trouble(row, PF_TROUBLE_FALLBACK, ": ", note->message);
        if (strcmp(note->topic, "bind-shared") == 0)
            keep_trouble(row, PF_TROUBLE_CROWDED, ": ", note->message);
    }
    for (size_t i = 0; i < report->region_count; i++)
        if (report->regions[i].fell_back)
            keep_trouble(row, PF_TROUBLE_FALLBACK, " in its ", pf_report_region_name(&report->regions[i]));
    if (*report->regions_unavailable)
        keep_trouble(row, PF_TROUBLE_UNMEASURED, ": ", report->regions_unavailable);
}

static void keep_cpus(struct pf_merge_row *row, const struct pf_report_binding *binding)
{
    pf_report_gather_cpus(binding, false, &row->allowed);
    pf_report_gather_cpus(binding, true, &row->seen);
    row->node = binding->threads[0].node;
    for (size_t i = 0; i < binding->thread_count; i++) {
        int cpu = pf_report_only_cpu(&binding->threads[i]);
        if (cpu >= 0)
            pf_cpuset_add(&row->pinned, (unsigned)cpu);
        if (binding->threads[i].node != row->node)
            row->node = -1;
    }
}

void pf_merge_add(struct pf_merge *merge, const struct pf_saved *saved)
{
    const struct pf_report *report = saved->report;
    struct pf_merge_row *row = pf_allocate(1, sizeof *row);
    *row = (struct pf_merge_row){.hash = hash_json(saved->json),
                                 .pid = report->pid,
                                 .rank = report->rank,
                                 .rank_count = report->rank_count,
                                 .figures = figures_of(report, report->binding.thread_count),
                                 .pages = pf_report_all_regions(report),
                                 .placement = report->placement,
                                 .migration = report->migration};
    pf_format(row->file, sizeof row->file, "%s", saved->file);
    if (*(struct pf_merge_row **)pf_need(tsearch(row, &merge->known, compare_contents)) != row) {
        free(row);
        return;
    }
    pf_format(row->host, sizeof row->host, "%s", report->host);
    if (report->rank >= 0)
        pf_format(row->name, sizeof row->name, "rank %d", report->rank);
    else
        pf_format(row->name, sizeof row->name, "%s", row->file);
    keep_cpus(row, &report->binding);
    keep_troubles(row, report);
    row->json = merge->keeps_json ? json_incref(saved->json) : NULL;
    if (!merge->count) {
        merge->first = memcpy(pf_allocate(1, sizeof *report), report, sizeof *report);
        merge->total = pf_allocate(1, sizeof *report);
    }
    pf_merge(pf_report_fields, merge->total, report, !merge->count);
    merge->threads += report->binding.thread_count;
    if (merge->count == merge->capacity) {
        merge->capacity = 2 * merge->capacity + 16;
        merge->rows = pf_need(reallocarray(merge->rows, merge->capacity, sizeof(struct pf_merge_row *)));
    }
    merge->rows[merge->count++] = row;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct pf_merge_row *a = *(struct pf_merge_row *const *)left,
                              *b = *(struct pf_merge_row *const *)right;
    int order = a->rank != b->rank ? ORDER(a->rank, b->rank) : strverscmp(a->host, b->host);
    return order ? order : a->pid != b->pid ? ORDER(a->pid, b->pid) : strverscmp(a->file, b->file);
}

static int compare_hosts(const void *left, const void *right)
{
    int order =
        strverscmp((*(struct pf_merge_row *const *)left)->host, (*(struct pf_merge_row *const *)right)->host);
    return order ? order : compare_ranks(left, right);
}

void pf_merge_finish(struct pf_merge *merge)
{
    qsort(merge->rows, merge->count, sizeof(struct pf_merge_row *), compare_ranks);
    merge->total_figures = figures_of(merge->total, merge->threads);
}

struct pf_merge_row **pf_merge_by_host(const struct pf_merge *merge)
{
    size_t size = sizeof(struct pf_merge_row *);
    struct pf_merge_row **rows = memcpy(pf_allocate(merge->count, size), merge->rows, merge->count * size);
    qsort(rows, merge->count, size, compare_hosts);
    return rows;
}

static void free_row(void *item)
{
    struct pf_merge_row *row = item;
    for (size_t i = 0; i < PF_TROUBLES; i++)
        free(row->troubles[i]);
    json_decref(row->json);
    free(row);
}

void pf_merge_free(struct pf_merge *merge)
{
    tdestroy(merge->known, free_row);
    free(merge->rows);
    free(merge->first);
    free(merge->total);
    free(merge->missing_ranks);
    json_decref(merge->findings);
}
