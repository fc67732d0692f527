#include "cli/bench/targets.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    MEAN,
    HEAP_MEAN,
    EACH,
    SMALL,
    PLAIN,
    PEAK,
    COVERAGE,
    PRELOAD,
    LAUNCHER,
    BLOCKS_TIME,
    BLOCKS_MEMORY,
    THREADS_TIME,
    THREADS_MEMORY,
};

static const struct {
    const char *name, *measure;
    double bound;
    bool at_least;
} goals[PF_BENCH_TARGETS] = {
    [MEAN] = {"mean", "geometric mean, against the best single peer", 1.25, true},
    [HEAP_MEAN] = {"heap_mean", "the same, without the static forms", 1.25, true},
    [EACH] = {"each", "each workload, against its best peer", 0.95, true},
    [SMALL] = {"small_objects", "small objects, against mimalloc and tcmalloc", 1.0, true},
    [PLAIN] = {"plain", "each workload, against plain glibc", 0.98, true},
    [PEAK] = {"peak_memory", "peak memory above 100 MB, against plain glibc", 1.1, false},
    [COVERAGE] = {"coverage", "share of a job's memory on large pages", 0.9, true},
    [PRELOAD] = {"preload_ms", "ms that a bare preload adds to `true`", 0.5, false},
    [LAUNCHER] = {"launcher_ms", "ms that `pagefit run` adds to `true`", 5, false},
    [BLOCKS_TIME] = {"blocks_time", "time at ten times the live blocks", 10, false},
    [BLOCKS_MEMORY] = {"blocks_memory", "memory at ten times the live blocks", 10, false},
    [THREADS_TIME] = {"threads_time", "time at ten times the threads", 10, false},
    [THREADS_MEMORY] = {"threads_memory", "memory at ten times the threads", 10, false},
};

static const double PEAK_FLOOR = 100e6, MEAN_OF_JOBS = 1.10;

const char *pf_target_status_name(enum pf_target_status status)
{
    return status == PF_TARGET_MET ? "met" : status == PF_TARGET_MISSED ? "missed" : "undecided";
}

/* The whole interval must lie on one side of the bound. */
static enum pf_target_status status_of(const struct pf_bench_target *target, struct pf_interval interval)
{
    if (target->at_least ? interval.low >= target->bound : interval.high <= target->bound)
        return PF_TARGET_MET;
    if (target->at_least ? interval.high < target->bound : interval.low > target->bound)
        return PF_TARGET_MISSED;
    return PF_TARGET_UNDECIDED;
}

/* Keeps the cases in order. One that could not be measured is dropped. */
static void add_case(struct pf_bench_target *target, struct pf_target_case added)
{
    double value = added.interval.value;
    if (!isfinite(value))
        return;
    struct pf_target_case *slot = &target->cases[target->count++];
    for (; slot > target->cases &&
           (target->at_least ? value < slot[-1].interval.value : value > slot[-1].interval.value);
         slot--)
        slot[0] = slot[-1];
    *slot = added;
    if (added.status > target->status)
        target->status = added.status;
}

PF_PRINTF(3, 4)
static void add_ratio(struct pf_bench_target *target, struct pf_gain gain, const char *where, ...)
{
    enum pf_verdict verdict = pf_verdict_of(gain, PF_LEVEL_MARGIN, PF_INTERVAL_RISK);
    struct pf_target_case added = {.interval = pf_gain_ratio(gain),
                                   .within_noise =
                                       target->at_least && (verdict == PF_LEVEL || verdict == PF_UNDECIDED)};
    /* A bound of 1 asks to be level. */
    added.status =
        target->bound == 1 && verdict == PF_LEVEL ? PF_TARGET_MET : status_of(target, added.interval);
    struct pf_text text = PF_TEXT(added.where);
    va_list arguments;
    va_start(arguments, where);
    pf_text_addv(&text, where, arguments);
    va_end(arguments);
    add_case(target, added);
}

static void add_time(struct pf_bench_target *target, struct pf_interval ms)
{
    add_case(target, (struct pf_target_case){.interval = ms, .status = status_of(target, ms)});
}

/* A case for each peer, so that the worst is that of the best peer. */
static void add_means(const struct pf_bench_results *results, unsigned without,
                      struct pf_bench_target *target)
{
    const struct pf_bench_plan *plan = results->plan;
    for (size_t column = 0; column < plan->column_count; column++) {
        struct pf_gain leads[PF_BENCHMARK_COUNT];
        size_t count = 0;
        for (size_t i = 0; i < plan->benchmark_count; i++)
            if (!(plan->benchmarks[i]->traits & without))
                leads[count++] = pf_bench_lead(&results->of[i], column);
        if (plan->columns[column].kind == PF_COLUMN_PEER)
            add_ratio(target, pf_gain_average(leads, count), "%s", plan->columns[column].name);
    }
}

/* Against the best peer, or the best of those that are built for small objects. */
static void add_lead(const struct pf_bench_result *result, bool for_small_objects,
                     struct pf_bench_target *target)
{
    const struct pf_bench_plan *plan = result->all->plan;
    struct pf_gain least = {.mean = INFINITY};
    const char *best = "";
    for (size_t column = 0; column < plan->column_count; column++) {
        const char *name = plan->columns[column].name;
        struct pf_gain lead = pf_bench_lead(result, column);
        if (plan->columns[column].kind == PF_COLUMN_PEER && lead.mean < least.mean &&
            (!for_small_objects || strstr(name, "mimalloc") || strstr(name, "tcmalloc"))) {
            least = lead;
            best = name;
        }
    }
    add_ratio(target, least, "%s against %s", result->benchmark->name, best);
}

static void add_workload(const struct pf_bench_result *result, struct pf_bench_target out[PF_BENCH_TARGETS])
{
    add_lead(result, false, &out[EACH]);
    if (result->benchmark->traits & PF_TRAIT_SMALL_OBJECTS)
        add_lead(result, true, &out[SMALL]);
    add_ratio(&out[PLAIN], pf_bench_lead(result, PF_BENCH_PLAIN), "%s", result->benchmark->name);
    if (result->benchmark->traits & PF_TRAIT_JOB)
        add_ratio(&out[COVERAGE],
                  pf_series_log(pf_bench_series(result, PF_BENCH_PAGEFIT, PF_BENCH_KERNEL_SHARE)), "%s",
                  result->benchmark->name);
    struct pf_series plain = pf_bench_series(result, PF_BENCH_PLAIN, PF_BENCH_PEAK_BYTES),
                     ours = pf_bench_series(result, PF_BENCH_PAGEFIT, PF_BENCH_PEAK_BYTES);
    if (pf_series_stats(plain).median > PEAK_FLOOR || pf_series_stats(ours).median > PEAK_FLOOR)
        add_ratio(&out[PEAK], pf_series_ratio(ours, plain), "%s", result->benchmark->name);
}

static const struct pf_bench_result *find_result(const struct pf_bench_results *results, const char *stem,
                                                 const char *size)
{
    char name[64];
    pf_format(name, sizeof name, "scale-%s-%s", stem, size);
    for (size_t i = 0; i < results->plan->benchmark_count; i++)
        if (strcmp(results->of[i].benchmark->name, name) == 0)
            return &results->of[i];
    return NULL;
}

static void add_growth(const struct pf_bench_results *results, const char *stem, size_t value,
                       struct pf_bench_target *target)
{
    const struct pf_bench_result *small = find_result(results, stem, "1x"),
                                 *large = find_result(results, stem, "10x");
    if (!small || !large)
        return;
    struct pf_gain growth[2];
    for (size_t column = PF_BENCH_PLAIN; column <= PF_BENCH_PAGEFIT; column++)
        growth[column] =
            pf_series_ratio(pf_bench_series(large, column, value), pf_bench_series(small, column, value));
    add_ratio(target, growth[PF_BENCH_PAGEFIT], "plain glibc has %.2f", exp(growth[PF_BENCH_PLAIN].mean));
}

void pf_bench_targets(const struct pf_bench_results *results, struct pf_bench_target out[PF_BENCH_TARGETS])
{
    for (size_t i = 0; i < PF_BENCH_TARGETS; i++)
        out[i] = (struct pf_bench_target){.name = goals[i].name,
                                          .measure = goals[i].measure,
                                          .bound = goals[i].bound,
                                          .at_least = goals[i].at_least};
    if (results->plan->benchmarks[0]->traits & PF_TRAIT_JOB)
        out[MEAN].bound = MEAN_OF_JOBS;
    add_means(results, 0, &out[MEAN]);
    add_means(results, PF_TRAIT_STATIC | PF_TRAIT_JOB, &out[HEAP_MEAN]);
    for (size_t benchmark = 0; benchmark < results->plan->benchmark_count; benchmark++)
        add_workload(&results->of[benchmark], out);
    add_time(&out[PRELOAD], results->preload_ms);
    add_time(&out[LAUNCHER], results->launcher_ms);
    add_growth(results, "blocks", 0, &out[BLOCKS_TIME]);
    add_growth(results, "blocks", PF_BENCH_PEAK_BYTES, &out[BLOCKS_MEMORY]);
    add_growth(results, "threads", 0, &out[THREADS_TIME]);
    add_growth(results, "threads", PF_BENCH_PEAK_BYTES, &out[THREADS_MEMORY]);
}
