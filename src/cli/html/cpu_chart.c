#include "cli/html/cpu_chart.h"

#include <math.h>

enum { MOST_HEIGHT = 420, MOST_LINE_HEIGHT = 22, LABEL_HEIGHT = 14, MOST_CPU_LABELS = 16, AXIS_HEIGHT = 18 };

struct grid {
    int first_cpu, cpus;
    double line_height;
};

static double left_of(const struct grid *grid, double cpu)
{
    return 100 * (cpu - grid->first_cpu) / grid->cpus;
}

/* A run of CPUs is one mark. */
static void draw_set(FILE *out, const struct grid *grid, size_t index, const struct pf_chart_line *line,
                     bool seen)
{
    const struct pf_cpuset *set = seen ? &line->seen : &line->allowed;
    double gap = grid->line_height >= 8 ? 2 : 0;
    for (int first = pf_cpuset_next(set, -1), last; first >= 0; first = pf_cpuset_next(set, last)) {
        for (last = first; pf_cpuset_has(set, (unsigned)last + 1);)
            last++;
        pf_html(out,
                "<rect class=\"s%d%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.2f\" height=\"%.2f\"><title>%s: "
                "%s CPU %d",
                line->node < 0 ? PF_GREY : line->node % PF_SHADES, seen ? "" : " faint", left_of(grid, first),
                fmax(0.2, 100.0 * (last - first + 1) / grid->cpus), (double)index * grid->line_height + gap,
                fmax(1, grid->line_height - 2 * gap), line->label, seen ? "seen on" : "allowed", first);
        if (last > first)
            pf_html(out, " to %d", last);
        pf_html(out, "</title></rect>");
    }
}

static void draw_axis(FILE *out, const struct grid *grid, double height)
{
    int step = 1;
    while (grid->cpus > MOST_CPU_LABELS * step)
        step *= 2;
    for (int cpu = grid->first_cpu; cpu <= grid->first_cpu + grid->cpus; cpu++) {
        bool beyond = cpu == grid->first_cpu + grid->cpus;
        if (cpu % step == 0 || beyond)
            pf_html(out, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f\"/>", left_of(grid, cpu),
                    left_of(grid, cpu), height);
        if (cpu % step == 0 && !beyond)
            pf_html(out, "<text x=\"%.2f%%\" y=\"%.2f\" text-anchor=\"middle\">%d</text>",
                    left_of(grid, cpu + 0.5), height + LABEL_HEIGHT, cpu);
    }
    pf_html(out, "<text x=\"-8\" y=\"%.2f\" text-anchor=\"end\">CPU</text>\n", height + LABEL_HEIGHT);
}

static void node_key(FILE *out, int node)
{
    char words[24];
    pf_format(words, sizeof words, "NUMA node %d", node);
    pf_html_key(out, node % PF_SHADES, words);
}

static void draw_keys(FILE *out, const struct pf_cpuset *nodes, bool spans_nodes)
{
    pf_html(out, "<p class=\"soft\">");
    for (int node = pf_cpuset_next(nodes, -1); node >= 0; node = pf_cpuset_next(nodes, node))
        node_key(out, node);
    if (spans_nodes)
        pf_html_key(out, PF_GREY, "several nodes");
    pf_html(out, "Solid: seen running there. Pale: allowed there.</p>\n");
}

void pf_html_cpu_chart(FILE *out, size_t count,
                       void (*fill)(const void *context, size_t index, struct pf_chart_line *line),
                       const void *context)
{
    struct pf_chart_line line;
    struct pf_cpuset all = {0}, nodes = {0};
    bool spans_nodes = false;
    for (size_t i = 0; i < count; i++) {
        fill(context, i, &line);
        pf_cpuset_or(&all, &line.allowed);
        pf_cpuset_or(&all, &line.seen);
        if (line.node >= 0 && line.node < PF_MAX_CPUS)
            pf_cpuset_add(&nodes, (unsigned)line.node);
        spans_nodes |= line.node < 0;
    }
    struct grid grid = {.first_cpu = pf_cpuset_next(&all, -1),
                        .line_height = fmin(MOST_LINE_HEIGHT, MOST_HEIGHT / fmax(1, (double)count))};
    for (int cpu = grid.first_cpu; cpu >= 0; cpu = pf_cpuset_next(&all, cpu))
        grid.cpus = cpu - grid.first_cpu + 1;
    if (!grid.cpus)
        return;
    double height = (double)count * grid.line_height;
    pf_html(out,
            "<div class=\"plot\" style=\"max-width:%dpx\"><svg role=\"img\" aria-label=\"The CPUs of each "
            "line\" height=\"%.2f\">\n",
            120 * grid.cpus, height + AXIS_HEIGHT);
    draw_axis(out, &grid, height);
    size_t label_step = 1;
    while ((double)label_step * grid.line_height < LABEL_HEIGHT)
        label_step *= 2;
    for (size_t i = 0; i < count; i++) {
        fill(context, i, &line);
        draw_set(out, &grid, i, &line, false);
        draw_set(out, &grid, i, &line, true);
        if (i % label_step == 0)
            pf_html(out, "<text x=\"-8\" y=\"%.2f\" dy=\".35em\" text-anchor=\"end\">%s</text>",
                    ((double)i + 0.5) * grid.line_height, line.label);
        putc('\n', out);
    }
    pf_html(out, "</svg></div>\n");
    draw_keys(out, &nodes, spans_nodes);
}
