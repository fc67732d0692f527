#include "cli/report/findings.h"

#include "cli/allocate.h"
#include "report/words.h"

#include <string.h>

/* `one` and `other` are the rows that it singles out, or NULL. */
PF_PRINTF(5, 6)
static void add_finding(struct pf_merge *merge, const char *kind, struct pf_merge_row *one,
                        struct pf_merge_row *other, const char *format, ...)
{
    char message[1024];
    struct pf_text text = PF_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    pf_report_make_printable(message);
    json_t *ranks = json_array();
    struct pf_merge_row *rows[] = {one, other};
    for (size_t i = 0; i < PF_COUNT(rows) && rows[i]; i++) {
        rows[i]->odd = true;
        if (rows[i]->rank >= 0)
            json_array_append_new(ranks, json_integer(rows[i]->rank));
    }
    json_array_append_new(merge->findings,
                          json_pack("{ss so ss}", "kind", kind, "ranks", ranks, "message", message));
}

/* A figure is odd when it is further from the median than both the factor and the margin allow. */
static const struct rule {
    const char *kind, *words;
    double factor, margin;
    bool more_is_better; /* of two middle figures, the better one is taken for the norm */
} rules[PF_METRIC_COUNT] = {
    [PF_METRIC_SIZE] = {"size", "resident", 1.5, 16 << 20, false},
    [PF_METRIC_LARGE_BYTES] = {"large_share", "on large pages", 1, 0.15, true},
    [PF_METRIC_PAGE_SIZE] = {"page_size", "pages", 1, 0, true},
    [PF_METRIC_THREADS] = {"threads", "thread(s)", 1, 0, true},
    [PF_METRIC_DTLB_MISSES] = {"dtlb_misses", "DTLB misses", 2, 10000, false},
    [PF_METRIC_ITLB_MISSES] = {"itlb_misses", "ITLB misses", 2, 10000, false},
    [PF_METRIC_PAGE_FAULTS] = {"page_faults", "page faults", 2, 5000, false},
};

struct sample {
    double value;
    size_t index;
    struct pf_merge_row *row;
};

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->index > b->index) - (a->index < b->index);
}

static void find_outliers(struct pf_merge *merge, enum pf_metric metric)
{
    const struct rule *rule = &rules[metric];
    struct sample *samples = pf_allocate(merge->count, sizeof *samples);
    size_t count = 0;
    for (size_t i = 0; i < merge->count; i++) {
        struct pf_merge_row *row = merge->rows[i];
        const struct pf_figure *of = row->figures.of;
        double whole = metric == PF_METRIC_LARGE_BYTES ? (double)of[PF_METRIC_SIZE].value : 1;
        if (of[metric].known)
            samples[count++] = (struct sample){(double)of[metric].value / whole, i, row};
    }
    qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t i = 0; i < count; i++) {
        const struct sample *own = &samples[i], *median = &samples[(count - !rule->more_is_better) / 2];
        double low = own < median ? own->value : median->value,
               high = own < median ? median->value : own->value;
        if (high > low * rule->factor && high > low + rule->margin)
            add_finding(merge, rule->kind, own->row, NULL, "%s has %s %s, against a median of %s",
                        own->row->name, pf_figure_word(&own->row->figures, metric).text, rule->words,
                        pf_figure_word(&median->row->figures, metric).text);
    }
    free(samples);
}

/* A trouble that all have is said once, and makes none of them odd. */
static void find_trouble(struct pf_merge *merge, enum pf_trouble trouble, const char *kind, const char *words)
{
    size_t count = 0;
    for (size_t i = 0; i < merge->count; i++)
        count += merge->rows[i]->troubles[trouble] != NULL;
    for (size_t i = 0; i < merge->count; i++) {
        struct pf_merge_row *row = merge->rows[i];
        if (count == merge->count && i == count - 1)
            add_finding(merge, kind, NULL, NULL, "all of them %s; for example, %s%s", words, row->name,
                        row->troubles[trouble]);
        else if (count < merge->count && row->troubles[trouble])
            add_finding(merge, kind, row, NULL, "%s %s%s", row->name, words, row->troubles[trouble]);
    }
}

static void find_unmeasured(struct pf_merge *merge)
{
    for (struct pf_merge_row **row = merge->rows; row < merge->rows + merge->count; row++)
        if ((*row)->troubles[PF_TROUBLE_UNMEASURED])
            add_finding(merge, "unmeasured", *row, NULL, "the totals leave out the memory of %s%s",
                        (*row)->name, (*row)->troubles[PF_TROUBLE_UNMEASURED]);
}

/* The CPUs that a process had a thread pinned to; with `or_seen`, all that it is known to have used. */
static struct pf_cpuset footprint_of(const struct pf_merge_row *row, bool or_seen)
{
    struct pf_cpuset cpus = row->pinned;
    if (or_seen)
        pf_cpuset_or(&cpus, &row->seen);
    return cpus;
}

static void report_sharing(struct pf_merge *merge, struct pf_merge_row *a, struct pf_merge_row *b,
                           bool or_seen)
{
    struct pf_cpuset common = footprint_of(a, or_seen), other = footprint_of(b, or_seen);
    pf_cpuset_and(&common, &other);
    char cpus[96];
    struct pf_text text = PF_TEXT(cpus);
    pf_report_add_set("", "CPU", &common, &text);
    if (or_seen)
        add_finding(
            merge, "shared_cpu", NULL, NULL,
            "some ranks were free to move onto each other's CPUs; for example, ranks %d and %d were seen "
            "on%s of %s, perhaps at different times. Give each rank cores of its own.",
            a->rank, b->rank, cpus, a->host);
    else
        add_finding(
            merge, "shared_cpu", a, b,
            "ranks %d and %d shared%s of %s, where both had a thread pinned. Give each rank cores of its "
            "own.",
            a->rank, b->rank, cpus, a->host);
}

/* Pins give one finding for each rank that shares with a lower one, or a crowded host would give thousands.
 * Free ranks meet by chance, so that is said once, and makes none of them odd. Returns whether any shared. */
static bool find_shared_cpus(struct pf_merge *merge, bool or_seen)
{
    struct pf_merge_row **rows = pf_merge_by_host(merge);
    struct pf_merge_row **lowest =
        pf_allocate(PF_MAX_CPUS, sizeof(struct pf_merge_row *)); /* of each CPU's users */
    bool found = false;
    for (size_t i = 0; i < merge->count && !(found && or_seen); i++) {
        struct pf_merge_row *row = rows[i], *other = row;
        if (row->rank < 0 || !*row->host)
            continue;
        struct pf_cpuset cpus = footprint_of(row, or_seen);
        for (int cpu = pf_cpuset_next(&cpus, -1); cpu >= 0; cpu = pf_cpuset_next(&cpus, cpu)) {
            if (!lowest[cpu] || strcmp(lowest[cpu]->host, row->host) != 0)
                lowest[cpu] = row;
            if (lowest[cpu]->rank < other->rank)
                other = lowest[cpu];
        }
        if (other != row)
            report_sharing(merge, other, row, or_seen);
        found |= other != row;
    }
    free(lowest);
    free(rows);
    return found;
}

/* The ranks from `first` up to, but not including, `end`. */
static void add_gap(struct pf_text *list, int first, int end)
{
    if (first < end)
        pf_text_add(list, "%s%d", list->length ? "," : "", first);
    if (first < end - 1)
        pf_text_add(list, "-%d", end - 1);
}

static void find_missing_ranks(struct pf_merge *merge)
{
    enum { GAP_WIDTH = 24, SHOWN = 200 };
    size_t capacity = (merge->count + 1) * GAP_WIDTH;
    struct pf_text list = pf_text_on(pf_allocate(capacity, 1), capacity);
    int next = 0;
    for (size_t i = 0; i < merge->count; i++) {
        add_gap(&list, next, merge->rows[i]->rank);
        next = merge->rows[i]->rank + 1;
    }
    add_gap(&list, next, merge->total->rank_count);
    if (!list.length) {
        free(list.data);
        return;
    }
    merge->missing_ranks = list.data;
    add_finding(merge, "missing_ranks", NULL, NULL,
                "the job is missing the report of rank%s %.*s%s. A rank that is killed writes none.",
                strpbrk(list.data, ",-") ? "s" : "", SHOWN, list.data, list.length > SHOWN ? "..." : "");
}

static void find_mixed_runs(struct pf_merge *merge)
{
    for (size_t i = 1; i < merge->count; i++) {
        const struct pf_merge_row *a = merge->rows[i - 1], *b = merge->rows[i];
        int size_a = a->rank_count, size_b = b->rank_count;
        if (a->rank >= 0 && a->rank == b->rank)
            add_finding(
                merge, "mixed_runs", NULL, NULL,
                "%s and %s are both of rank %d. They may be of different runs; the totals count both.",
                a->file, b->file, a->rank);
        else if (size_a && size_b && size_a != size_b)
            add_finding(merge, "mixed_runs", NULL, NULL,
                        "%s is of a job of %d ranks and %s of one of %d, so they are of different runs.",
                        a->file, size_a, b->file, size_b);
    }
}

void pf_merge_examine(struct pf_merge *merge)
{
    merge->findings = json_array();
    find_missing_ranks(merge);
    find_mixed_runs(merge);
    find_trouble(merge, PF_TROUBLE_FALLBACK, "fallback", "fell back");
    find_trouble(merge, PF_TROUBLE_CROWDED, "crowded", "had threads that shared a CPU");
    for (int metric = 0; metric < PF_METRIC_COUNT; metric++)
        find_outliers(merge, metric);
    find_unmeasured(merge);
    if (!find_shared_cpus(merge, false))
        find_shared_cpus(merge, true);
}
