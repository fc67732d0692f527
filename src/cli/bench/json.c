/* The results of `pagefit bench`, as JSON. */
#include "cli/bench/print.h"
#include "cli/bench/targets.h"
#include "cli/json_output.h"

#include <argz.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

static json_t *median(const struct pf_bench_result *result, size_t column, size_t value)
{
    return pf_json_real(pf_bench_stats(result, column, value).median);
}

static json_t *whole_median(const struct pf_bench_result *result, size_t column, size_t value)
{
    double number = pf_bench_stats(result, column, value).median;
    return isnan(number) ? json_null() : json_integer((json_int_t)number);
}

static json_t *build_cell(const struct pf_bench_result *result, size_t index, size_t figure)
{
    const struct pf_bench_column *column = &result->all->plan->columns[index];
    struct pf_bench_cell cell = pf_bench_cell(result, index, figure);
    json_t *values = json_array();
    for (size_t round = 0; round < result->experiment.round; round++)
        json_array_append_new(values,
                              pf_json_real(pf_series_at(pf_bench_series(result, index, figure), round)));
    json_t *object =
        json_pack("{so so so so so so}", "name", pf_json_text(column->name), "values", values, "median",
                  pf_json_real(cell.stats.median), "min", pf_json_real(cell.stats.min), "max",
                  pf_json_real(cell.stats.max), "spread", pf_json_real(cell.stats.spread));
    if (column->kind != PF_COLUMN_PLAIN)
        pf_json_add_speedup(object, cell.speedup, cell.verdict);
    return object;
}

static json_t *build_benchmark(const struct pf_bench_result *result)
{
    const struct pf_bench_plan *plan = result->all->plan;
    json_t *figures = json_array(), *columns = json_array();
    for (size_t i = 0; i < result->figure_count; i++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < plan->column_count; column++)
            json_array_append_new(cells, build_cell(result, column, i));
        json_array_append_new(figures, json_pack("{ss ss sb so}", "name", result->figures[i].name, "unit",
                                                 result->figures[i].unit, "more_is_better",
                                                 result->figures[i].is_rate, "columns", cells));
    }
    for (size_t column = 0; column < plan->column_count; column++)
        json_array_append_new(
            columns, json_pack("{so so so so sb}", "name", pf_json_text(plan->columns[column].name),
                               "threads", whole_median(result, column, PF_BENCH_THREADS), "large_share",
                               median(result, column, PF_BENCH_KERNEL_SHARE), "peak_bytes",
                               whole_median(result, column, PF_BENCH_PEAK_BYTES), "fell_back",
                               pf_bench_stats(result, column, PF_BENCH_FELL_BACK).max > 0));
    return json_pack("{so ss si so so sb so so}", "name", pf_json_text(result->benchmark->name), "problem",
                     result->problem, "rounds", (int)result->experiment.round, "threads",
                     whole_median(result, PF_BENCH_PLAIN, PF_BENCH_THREADS), "large_share",
                     median(result, PF_BENCH_PAGEFIT, PF_BENCH_REPORT_SHARE), "large_share_inferred",
                     pf_bench_stats(result, PF_BENCH_PAGEFIT, PF_BENCH_INFERRED).max > 0, "figures", figures,
                     "columns", columns);
}

static json_t *build_column(const struct pf_bench_column *column)
{
    json_t *environment = json_object();
    for (const char *entry = NULL; (entry = argz_next(column->variables, column->variables_length, entry));) {
        char name[64];
        pf_format(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
        json_object_set_new(environment, name, pf_json_text(pf_column_get(column, name)));
    }
    return json_pack("{so so so}", "name", pf_json_text(column->name), "environment", environment,
                     "allocator", pf_json_text(column->allocator));
}

static json_t *build_target(const struct pf_bench_target *target)
{
    json_t *cases = json_array();
    for (const struct pf_target_case *found = target->cases; found < target->cases + target->count; found++)
        json_array_append_new(cases, json_pack("{sf so so ss sb ss}", "value", found->interval.value, "low",
                                               pf_json_real(found->interval.low), "high",
                                               pf_json_real(found->interval.high), "status",
                                               pf_target_status_name(found->status), "within_noise",
                                               found->within_noise, "where", found->where));
    return json_pack("{ss ss sf so so so so}", "name", target->name, "measure", target->measure,
                     target->at_least ? "at_least" : "at_most", target->bound, "value",
                     pf_json_real(target->count ? target->cases[0].interval.value : NAN), "met",
                     target->count ? json_boolean(target->status == PF_TARGET_MET) : json_null(), "status",
                     pf_json_text(target->count ? pf_target_status_name(target->status) : NULL), "cases",
                     cases);
}

static void add_targets(const struct pf_bench_results *results, json_t *object)
{
    struct pf_bench_target targets[PF_BENCH_TARGETS];
    pf_bench_targets(results, targets);
    json_t *list = json_array();
    for (size_t i = 0; i < PF_BENCH_TARGETS; i++)
        json_array_append_new(list, build_target(&targets[i]));
    json_object_set_new(object, "pool_bytes", json_integer((json_int_t)results->pool_bytes));
    json_object_set_new(object, "targets", list);
}

void pf_bench_print_json(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    json_t *options = json_array(), *columns = json_array(), *benchmarks = json_array(),
           *notes = json_array();
    for (char **option = plan->run_options + 1; *option; option++)
        json_array_append_new(options, pf_json_text(*option));
    for (size_t i = 0; i < plan->column_count; i++)
        json_array_append_new(columns, build_column(&plan->columns[i]));
    size_t rounds = 0;
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        json_array_append_new(benchmarks, build_benchmark(&results->of[i]));
        rounds = pf_max(rounds, results->of[i].experiment.round);
    }
    for (size_t i = 0; i < results->note_count; i++)
        json_array_append_new(notes, pf_json_text(results->notes[i].message));
    json_t *object =
        json_pack("{si ss si sf sb so so so so}", "format", FORMAT, "version", PF_VERSION, "rounds",
                  (int)rounds, "margin", PF_LEVEL_MARGIN, "quick", plan->quick, "options", options, "columns",
                  columns, "benchmarks", benchmarks, "notes", notes);
    if (plan->peers)
        add_targets(results, object);
    pf_json_print(object);
}

void pf_bench_list_json(const struct pf_bench_plan *plan)
{
    json_t *list = json_array();
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        const struct pf_benchmark *benchmark = plan->benchmarks[i];
        json_array_append_new(list, json_pack("{ss sb ss}", "name", benchmark->name, "default",
                                              (benchmark->traits & PF_TRAIT_DEFAULT) != 0, "summary",
                                              benchmark->summary));
    }
    pf_json_print(json_pack("{si so}", "format", FORMAT, "benchmarks", list));
}
