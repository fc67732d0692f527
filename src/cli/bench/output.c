#include "cli/bench/output.h"

#include "base/parse.h"

#include <math.h>
#include <string.h>

static bool read_figure(struct pf_bench_result *result, double *values, const char *line, size_t index)
{
    struct pf_bench_figure figure;
    double value;
    if (index == PF_BENCH_MAX_FIGURES ||
        sscanf(line, "figure %23s %lf %15s", figure.name, &value, figure.unit) != 3 || !isfinite(value) ||
        value < 0)
        return false;
    const char *per = strrchr(figure.unit, '/');
    figure.is_rate = per && strcmp(per, "/s") == 0;
    values[index] = value;
    if (index == result->figure_count)
        result->figures[result->figure_count++] = figure;
    return true;
}

bool pf_bench_read_output(const char *text, struct pf_bench_result *result, double values[PF_RUN_VALUES])
{
    double logs = 0, rates = 0, resident, large;
    size_t count = 0;
    bool passed = false;
    for (struct pf_slice rest = pf_slice_of(text), slice; pf_slice_split(&rest, "\n", &slice);) {
        char line[256];
        pf_format(line, sizeof line, "%.*s", PF_SLICE_ARGS(slice));
        if (strncmp(line, "figure ", 7) == 0 && !read_figure(result, values, line, count++))
            return false;
        if (!result->problem[0])
            sscanf(line, "problem %95[^\n]", result->problem);
        sscanf(line, "threads %lf", &values[PF_BENCH_THREADS]);
        if (sscanf(line, "memory %lf %lf %lf", &resident, &large, &values[PF_BENCH_PEAK_BYTES]) == 3)
            values[PF_BENCH_KERNEL_SHARE] = large / resident;
        passed |= strcmp(line, "check passed") == 0;
    }
    for (size_t i = 0; i < count; i++) {
        logs += result->figures[i].is_rate ? log(values[i]) : 0;
        rates += result->figures[i].is_rate;
    }
    values[PF_BENCH_SPEED] = rates ? exp(logs / rates) : NAN;
    return passed && count;
}
