/* The results of `pagefit bench` as CSV: a row for each figure of each benchmark in each column. */
#include "cli/bench/print.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void print_text(const char *text)
{
    bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    fputs(quoted ? "\"" : "", stdout);
    for (; *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    fputs(quoted ? "\"," : ",", stdout);
}

static void print_number(int digits, double value)
{
    if (!isnan(value))
        printf("%.*g", digits, value);
    putchar(',');
}

static void print_row(const struct pf_bench_result *result, size_t index, size_t figure)
{
    const struct pf_bench_column *column = &result->all->plan->columns[index];
    struct pf_bench_cell cell = pf_bench_cell(result, index, figure);
    const char *texts[] = {result->benchmark->name,
                           result->figures[figure].name,
                           result->figures[figure].unit,
                           column->name,
                           pf_column_get(column, "PAGEFIT_PAGES"),
                           pf_column_get(column, "PAGEFIT_BIND")};
    for (size_t i = 0; i < PF_COUNT(texts); i++)
        print_text(texts[i]);
    double numbers[] = {pf_bench_stats(result, index, PF_BENCH_THREADS).median,
                        cell.stats.median,
                        cell.stats.min,
                        cell.stats.max,
                        cell.stats.spread,
                        cell.speedup.value,
                        pf_bench_stats(result, index, PF_BENCH_KERNEL_SHARE).median};
    for (size_t i = 0; i < PF_COUNT(numbers); i++)
        print_number(6, numbers[i]);
    print_number(17, pf_bench_stats(result, index, PF_BENCH_PEAK_BYTES).median);
    bool compared = column->kind != PF_COLUMN_PLAIN;
    print_text(!compared ? "" : cell.verdict == PF_LEVEL || cell.verdict == PF_UNDECIDED ? "true" : "false");
    print_text(pf_bench_stats(result, index, PF_BENCH_FELL_BACK).max > 0 ? "true" : "false");
    print_number(6, compared ? cell.speedup.low : NAN);
    print_number(6, compared ? cell.speedup.high : NAN);
    puts(compared ? pf_verdict_name(cell.verdict) : "");
}

void pf_bench_print_csv(const struct pf_bench_results *results)
{
    const struct pf_bench_plan *plan = results->plan;
    puts("benchmark,figure,unit,column,pages,bind,threads,median,min,max,spread,speedup,large_share,"
         "peak_bytes,within_noise,fell_back,speedup_low,speedup_high,verdict");
    for (size_t benchmark = 0; benchmark < plan->benchmark_count; benchmark++)
        for (size_t i = 0; i < results->of[benchmark].figure_count; i++)
            for (size_t column = 0; column < plan->column_count; column++)
                print_row(&results->of[benchmark], column, i);
    for (size_t i = 0; i < results->note_count; i++)
        pf_error("%s", results->notes[i].message);
}
