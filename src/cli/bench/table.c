/* The results of `pagefit bench`, for reading. What is unknown is "-". */
#include "cli/bench/print.h"
#include "cli/bench/targets.h"
#include "report/words.h"

#include <math.h>
#include <string.h>

/* In characters. */
enum { LABEL = 24, VALUE = 9, UNIT = 10, SPREAD = 7, SPEEDUP = 9, INTERVAL = 14, MEASURE = 46 };

static struct pf_word number_word(int decimals, double value, const char *unit)
{
    struct pf_word word = {"-"};
    if (!isnan(value))
        pf_format(word.text, sizeof word.text, "%.*f%s", decimals, value, unit);
    return word;
}

static struct pf_word share_word(double share)
{
    return isnan(share) ? (struct pf_word){"-"} : pf_percent_word((uint64_t)(share * PF_GIB), PF_GIB);
}

/* The peak in MiB, in `width`, and then the share on large pages. */
static void print_memory(const struct pf_bench_result *result, size_t column, int width)
{
    printf(" %*s %4s", width,
           number_word(0, pf_bench_stats(result, column, PF_BENCH_PEAK_BYTES).median / PF_MIB, "").text,
           share_word(pf_bench_stats(result, column, PF_BENCH_KERNEL_SHARE).median).text);
}

static void print_cell_heading(bool compared)
{
    printf("%*s%*s", VALUE, "median", SPREAD, "spread");
    if (compared)
        printf("%*s%*s", SPEEDUP, "speed-up", INTERVAL, "95% interval");
}

static void print_cell(struct pf_bench_cell cell, bool compared)
{
    printf("%*s %*s", VALUE, pf_value_word(cell.stats.median).text, SPREAD - 1,
           number_word(1, 100 * cell.stats.spread, "%").text);
    if (compared)
        printf(" %*s %*s", SPEEDUP - 1, pf_speedup_word(cell.speedup.value, cell.verdict).text, INTERVAL - 1,
               pf_interval_word(cell.speedup).text);
}

static void print_benchmark(const struct pf_bench_result *result)
{
    double threads = pf_bench_stats(result, PF_BENCH_PLAIN, PF_BENCH_THREADS).median,
           share = pf_bench_stats(result, PF_BENCH_PAGEFIT, PF_BENCH_REPORT_SHARE).median;
    printf("%s: %s, ", result->benchmark->name, result->problem);
    if (!isnan(threads))
        printf("%.0f thread%s, ", threads, threads == 1 ? "" : "s");
    if (isnan(share))
        puts("large-page share unavailable");
    else
        printf("%s on large pages%s\n", share_word(share).text,
               pf_bench_stats(result, PF_BENCH_PAGEFIT, PF_BENCH_INFERRED).max > 0 ? " (inferred)" : "");
    for (size_t i = 0; i < result->figure_count; i++) {
        printf("  %-12s %-*s", result->figures[i].name, LABEL - 15, result->figures[i].unit);
        for (size_t column = 0; column < result->all->plan->column_count; column++)
            print_cell(pf_bench_cell(result, column, i), column != PF_BENCH_PLAIN);
        putchar('\n');
    }
}

static void print_side_by_side(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    int width = VALUE + SPREAD + SPEEDUP + INTERVAL;
    printf("%*s", LABEL + VALUE + SPREAD, plan->columns[PF_BENCH_PLAIN].name);
    for (size_t column = PF_BENCH_PAGEFIT; column < plan->column_count; column++)
        printf(" %*.*s", width - 1, width - 1, plan->columns[column].name);
    printf("\n%*s", LABEL, "");
    for (size_t column = 0; column < plan->column_count; column++)
        print_cell_heading(column != PF_BENCH_PLAIN);
    putchar('\n');
    for (size_t i = 0; i < plan->benchmark_count; i++)
        print_benchmark(&results->of[i]);
}

/* A sweep has too many columns for a line, so each gets a row. */
static void print_sweep(const struct pf_bench_result *result, size_t figure)
{
    const struct pf_bench_plan *plan = result->all->plan;
    int width = 0;
    for (size_t column = 0; column < plan->column_count; column++)
        width = (int)pf_max(width, strlen(plan->columns[column].name));
    printf("%s%s: %s; %s in %s\n  %*s", result != result->all->of || figure ? "\n" : "",
           result->benchmark->name, result->problem, result->figures[figure].name,
           result->figures[figure].unit, width, "");
    print_cell_heading(true);
    puts(" peak MiB large");
    for (size_t column = 0; column < plan->column_count; column++) {
        bool compared = plan->columns[column].kind != PF_COLUMN_PLAIN;
        printf("  %-*s", width, plan->columns[column].name);
        print_cell(pf_bench_cell(result, column, figure), compared);
        print_memory(result, column, 9 + (compared ? 0 : SPEEDUP + INTERVAL));
        puts(pf_bench_stats(result, column, PF_BENCH_FELL_BACK).max > 0 ? "  fell back" : "");
    }
}

/* A heading has two lines, and a name breaks at its first dash. */
static int cell_width(const struct pf_bench_column *column)
{
    size_t first = strcspn(column->name, "-");
    return (int)pf_max(SPEEDUP, pf_max(first, strlen(column->name + first)));
}

static void print_peer_heading(const struct pf_bench_plan *plan, size_t first_column, int indent,
                               const char *const labels[2])
{
    for (int line = 0; line < 2; line++) {
        printf("%-*s", indent, labels[line]);
        for (const struct pf_bench_column *column = plan->columns + first_column;
             column < plan->columns + plan->column_count; column++) {
            const char *dash = strchr(column->name, '-');
            if (line == 0)
                printf(" %*.*s", cell_width(column), dash ? (int)(dash - column->name) : 0, column->name);
            else
                printf(" %*s", cell_width(column), dash ? dash : column->name);
        }
        putchar('\n');
    }
}

static void print_peer_figure(const struct pf_bench_result *result, size_t figure)
{
    const struct pf_bench_plan *plan = result->all->plan;
    struct pf_stats plain = pf_bench_stats(result, PF_BENCH_PLAIN, figure);
    printf("%*s %-*s%*zu", VALUE, pf_value_word(plain.median).text, UNIT, result->figures[figure].unit,
           SPREAD, result->experiment.round);
    for (size_t column = PF_BENCH_PAGEFIT; column < plan->column_count; column++) {
        struct pf_bench_cell cell = pf_bench_cell(result, column, figure);
        printf(" %*s", cell_width(&plan->columns[column]),
               pf_speedup_word(cell.speedup.value, cell.verdict).text);
    }
    putchar('\n');
}

/* The worst case, and below it every other that is not met. */
static void print_target(const struct pf_bench_target *target)
{
    printf("%-*s %s %5.2f", MEASURE, target->measure, target->at_least ? ">=" : "<=", target->bound);
    if (!target->count)
        puts("        -  not measured");
    for (const struct pf_target_case *found = target->cases; found < target->cases + target->count; found++)
        if (found == target->cases || found->status != PF_TARGET_MET)
            printf("%*s %8.3f%*s  %-*s%s\n", found == target->cases ? 0 : MEASURE + 9, "",
                   found->interval.value, INTERVAL + 2, pf_interval_word(found->interval).text,
                   found->where[0] ? 11 : 0, pf_target_status_name(found->status), found->where);
}

static void print_peers(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    const struct pf_bench_result *end = results->of + plan->benchmark_count;
    char labels[80];
    pf_format(labels, sizeof labels, "%*s %*s", LABEL + VALUE, "plain", UNIT + SPREAD, "rounds");
    print_peer_heading(plan, PF_BENCH_PAGEFIT, (int)strlen(labels),
                       (const char *[]){"Speed-up over plain", labels});
    for (const struct pf_bench_result *result = results->of; result < end; result++) {
        bool several = result->figure_count > 1;
        printf("%-*s%s", several ? 0 : LABEL, result->benchmark->name, several ? "\n" : "");
        for (size_t i = 0; i < result->figure_count; i++) {
            if (several)
                printf("  %-*s", LABEL - 2, result->figures[i].name);
            print_peer_figure(result, i);
        }
    }
    putchar('\n');
    print_peer_heading(plan, PF_BENCH_PLAIN, LABEL,
                       (const char *[]){"Peak MiB, and the", "share on large pages"});
    for (const struct pf_bench_result *result = results->of; result < end; result++) {
        printf("%-*s", LABEL, result->benchmark->name);
        for (size_t column = 0; column < plan->column_count; column++)
            print_memory(result, column, cell_width(&plan->columns[column]) - 5);
        putchar('\n');
    }
    struct pf_bench_target targets[PF_BENCH_TARGETS];
    pf_bench_targets(results, targets);
    printf("\n%-*s %8s %8s%*s\n", MEASURE, "Targets, by their worst case", "target", "measured", INTERVAL + 2,
           "95% interval");
    for (size_t i = 0; i < PF_BENCH_TARGETS; i++)
        print_target(&targets[i]);
}

static void print_legend(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        fewest = pf_min(fewest, results->of[i].experiment.round);
        most = pf_max(most, results->of[i].experiment.round);
    }
    printf("\n%zu%s%.0zu round%s. A speed-up above 1 beats plain; = marks one that is level within %g%%, and "
           "~ one\n"
           "that is undecided. ",
           fewest, most > fewest ? " to " : "", most > fewest ? most : 0, most == 1 ? "" : "s",
           100 * PF_LEVEL_MARGIN);
    if (plan->peers)
        printf("The pool had %s free.\n", pf_bytes_word(results->pool_bytes).text);
    else
        printf("Spread is (max - min) / median. %s\n",
               plan->sweep ? "Plain has as many threads." : "The share on large pages is pagefit's.");
    if (plan->quick)
        puts("With --quick, the figures show only that the benchmarks work.");
    for (size_t i = 0; i < results->note_count; i++)
        printf("pagefit: %s\n", results->notes[i].message);
}

void pf_bench_print_table(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    if (plan->peers)
        print_peers(results);
    else if (!plan->sweep)
        print_side_by_side(results);
    for (size_t benchmark = 0; benchmark < plan->benchmark_count && plan->sweep; benchmark++)
        for (size_t i = 0; i < results->of[benchmark].figure_count; i++)
            print_sweep(&results->of[benchmark], i);
    print_legend(results);
}

void pf_bench_list_table(const struct pf_bench_plan *plan)
{
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        const struct pf_benchmark *benchmark = plan->benchmarks[i];
        printf("%-22s %-8s %s\n", benchmark->name, benchmark->traits & PF_TRAIT_DEFAULT ? "default" : "",
               benchmark->summary);
    }
}
