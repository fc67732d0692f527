#include "cli/html/timeline.h"

#include "report/words.h"

#include <math.h>

enum { TOP = 8, MEMORY_HEIGHT = 130, GAP = 28, SHARE_HEIGHT = 50, AXIS = 22 };

struct chart {
    const struct pf_timeline *timeline;
    uint64_t end_ms, most_bytes;
};

/* Each gives a height from 0 to 1. */
typedef double series(const struct chart *chart, const struct pf_moment *moment);

static double all_memory(const struct chart *chart, const struct pf_moment *moment)
{
    return (double)moment->anonymous_bytes / (double)chart->most_bytes;
}

static double large_memory(const struct chart *chart, const struct pf_moment *moment)
{
    return fmin((double)moment->large_bytes / (double)chart->most_bytes, all_memory(chart, moment));
}

static double coverage(const struct chart *chart, const struct pf_moment *moment)
{
    return moment->anonymous_bytes ? large_memory(chart, moment) / all_memory(chart, moment) : 0;
}

static double percent_along(const struct chart *chart, const struct pf_moment *moment)
{
    return 100 * (double)moment->ms / (double)chart->end_ms;
}

/* The inner picture stretches with the page, and the labels around it do not. */
static void draw_area(FILE *out, const struct chart *chart, series *value, int shade, int top, int height)
{
    const struct pf_moment *first = chart->timeline->of, *last = first + chart->timeline->count - 1;
    pf_html(out,
            "<svg y=\"%d\" height=\"%d\" viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">"
            "<polygon class=\"s%d\" points=\"%.2f,100",
            top, height, shade, percent_along(chart, first));
    for (const struct pf_moment *moment = first; moment <= last; moment++)
        pf_html(out, " %.2f,%.2f", percent_along(chart, moment), 100 - 100 * value(chart, moment));
    pf_html(out, " %.2f,100\"/></svg>\n", percent_along(chart, last));
}

static void draw_level(FILE *out, int y, const char *label)
{
    pf_html(out,
            "<line x2=\"100%%\" y1=\"%d\" y2=\"%d\"/><text x=\"-8\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
            y, y, y + 4, label);
}

static void draw_times(FILE *out, const struct chart *chart, int y)
{
    enum { STEPS = 4 };
    for (int step = 0; step <= STEPS; step++)
        pf_html(out, "<text x=\"%d%%\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", 100 * step / STEPS, y,
                !step           ? "start"
                : step == STEPS ? "end"
                                : "middle",
                step ? pf_duration_word(chart->end_ms * (uint64_t)step / STEPS).text : "0");
}

void pf_html_timeline(FILE *out, const struct pf_timeline *timeline)
{
    struct chart chart = {.timeline = timeline};
    for (size_t i = 0; i < timeline->count; i++) {
        chart.end_ms = pf_max(chart.end_ms, timeline->of[i].ms);
        chart.most_bytes = pf_max(chart.most_bytes, timeline->of[i].anonymous_bytes);
    }
    if (timeline->count < 2 || !chart.end_ms || !chart.most_bytes)
        return;
    const int share_top = TOP + MEMORY_HEIGHT + GAP, bottom = share_top + SHARE_HEIGHT;
    pf_html_section(out, "Memory over time", "Anonymous memory, and below it the share on large pages.");
    pf_html(out, "<div class=\"plot\"><svg height=\"%d\" role=\"img\" aria-label=\"Memory over time\">\n",
            bottom + AXIS);
    draw_level(out, TOP, pf_bytes_word(chart.most_bytes).text);
    draw_level(out, TOP + MEMORY_HEIGHT / 2, pf_bytes_word(chart.most_bytes / 2).text);
    draw_level(out, TOP + MEMORY_HEIGHT, "0");
    draw_area(out, &chart, all_memory, PF_GREY, TOP, MEMORY_HEIGHT);
    draw_area(out, &chart, large_memory, 0, TOP, MEMORY_HEIGHT);
    draw_level(out, share_top, "100%");
    draw_level(out, bottom, "0%");
    draw_area(out, &chart, coverage, 2, share_top, SHARE_HEIGHT);
    draw_times(out, &chart, bottom + AXIS - 5);
    pf_html(out, "</svg></div><p>");
    pf_html_key(out, 0, "on large pages");
    pf_html_key(out, PF_GREY, "on base pages");
    pf_html_key(out, 2, "coverage");
    pf_html(out, "</p>\n");
    pf_html_section_end(out);
}
