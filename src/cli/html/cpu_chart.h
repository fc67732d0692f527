/* The chart of who ran where: a line for each thread or rank, and a column for each CPU. */
#pragma once

#include "base/cpuset.h"
#include "cli/html/html.h"

struct pf_chart_line {
    char label[40];
    struct pf_cpuset allowed, seen;
    int node; /* or -1 */
};

/* `fill` gives each line. */
void pf_html_cpu_chart(FILE *out, size_t count,
                       void (*fill)(const void *context, size_t index, struct pf_chart_line *line),
                       const void *context);
