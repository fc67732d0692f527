#include "cli/bench/results.h"

#include <string.h>

void pf_bench_note(struct pf_bench_results *results, const char *topic, const char *format, ...)
{
    for (size_t i = 0; i < results->note_count; i++)
        if (strncmp(results->notes[i].topic, topic, sizeof results->notes[i].topic - 1) == 0)
            return;
    if (results->note_count == PF_MAX_NOTES)
        return;
    struct pf_note *note = &results->notes[results->note_count++];
    pf_format(note->topic, sizeof note->topic, "%s", topic);
    struct pf_text message = PF_TEXT(note->message);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&message, format, arguments);
    va_end(arguments);
}

struct pf_gain pf_bench_gain(const struct pf_bench_result *result, size_t column, size_t figure)
{
    return pf_series_gain(pf_bench_series(result, column, figure),
                          result->all->plan->columns[column].baseline, result->figures[figure].is_rate);
}

struct pf_gain pf_bench_lead(const struct pf_bench_result *result, size_t column)
{
    return pf_series_gain(pf_bench_series(result, PF_BENCH_PAGEFIT, PF_BENCH_SPEED), column, true);
}

struct pf_bench_cell pf_bench_cell(const struct pf_bench_result *result, size_t column, size_t figure)
{
    struct pf_gain gain = pf_bench_gain(result, column, figure);
    return (struct pf_bench_cell){pf_bench_stats(result, column, figure), pf_gain_ratio(gain),
                                  pf_verdict_of(gain, PF_LEVEL_MARGIN, PF_INTERVAL_RISK)};
}
