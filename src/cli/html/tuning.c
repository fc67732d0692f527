/* The page of a tuning. As in its table, members that are absent or of another type show as unknown. */
#include "cli/html/html.h"
#include "cli/html/pages.h"
#include "cli/shell_word.h"
#include "cli/tune/view.h"

#include <math.h>
#include <string.h>

/* Of speed-ups. It is logarithmic, so that half as fast lies as far from 1 as twice as fast. */
struct axis {
    double low, high;
};

static double place_of(struct axis axis, double speedup)
{
    return 100 * log(fmin(fmax(speedup, axis.low), axis.high) / axis.low) / log(axis.high / axis.low);
}

/* The interval of two runs can be vast, so it may widen the axis only so far. */
static struct axis axis_of(const json_t *settings)
{
    struct axis points = {0.98, 1.02}, ends = points;
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const json_t *setting = json_array_get(settings, i);
        points = (struct axis){fmin(points.low, pf_number_in(setting, "speedup")),
                               fmax(points.high, pf_number_in(setting, "speedup"))};
        ends = (struct axis){fmin(ends.low, pf_number_in(setting, "speedup_low")),
                             fmax(ends.high, pf_number_in(setting, "speedup_high"))};
    }
    points.low = fmax(points.low, 0.001);
    return (struct axis){fmax(fmin(ends.low, points.low), points.low / 1.3) / 1.02,
                         fmin(fmax(ends.high, points.high), points.high * 1.3) * 1.02};
}

static void draw_ticks(FILE *out, struct axis axis)
{
    enum { LEAST_APART = 17 };
    static const double roundest_first[] = {1,   10,   0.1, 100, 0.01, 2,   0.5,  5,    0.2,  3,   1.5,
                                            1.4, 0.75, 1.2, 0.8, 1.1,  0.9, 1.05, 0.95, 1.02, 0.98};
    double taken[PF_COUNT(roundest_first)];
    size_t count = 0;
    pf_html(out, "<svg height=\"14\">");
    for (const double *tick = roundest_first; tick < roundest_first + PF_COUNT(roundest_first); tick++) {
        bool fits = *tick >= axis.low && *tick <= axis.high;
        for (size_t i = 0; i < count; i++)
            fits &= fabs(place_of(axis, *tick) - taken[i]) >= LEAST_APART;
        if (!fits)
            continue;
        char label[16];
        pf_format(label, sizeof label, "%g×", *tick);
        taken[count++] = place_of(axis, *tick);
        pf_html(out, "<text x=\"%.2f%%\" y=\"11\" text-anchor=\"middle\">%s</text>", place_of(axis, *tick),
                label);
    }
    pf_html(out, "</svg>");
}

static void draw_interval(FILE *out, struct axis axis, const json_t *setting)
{
    double speedup = pf_number_in(setting, "speedup"), low = pf_number_in(setting, "speedup_low"),
           high = pf_number_in(setting, "speedup_high");
    pf_html(out,
            "<td class=\"chart\"><svg aria-hidden=\"true\"><line class=\"s6\" x1=\"%.2f%%\" x2=\"%.2f%%\" "
            "y2=\"100%%\"/><g class=\"s%d\">",
            place_of(axis, 1), place_of(axis, 1),
            low > 1    ? 2
            : high < 1 ? 4
                       : PF_GREY);
    if (low <= high)
        pf_html(out, "<rect class=\"faint\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"10\" height=\"10\" rx=\"2\"/>",
                place_of(axis, low), place_of(axis, high) - place_of(axis, low));
    if (!isnan(speedup))
        pf_html(out, "<circle cx=\"%.2f%%\" cy=\"15\" r=\"5\"/>", place_of(axis, speedup));
    pf_html(out, "</g></svg></td>");
}

static void setting_row(FILE *out, const json_t *tuning, const json_t *setting, struct axis axis)
{
    bool wins = json_is_true(json_object_get(tuning, "significant")) &&
                strcmp(pf_text_in(setting, "name"), pf_text_in(json_object_get(tuning, "best"), "name")) == 0;
    double rank = pf_number_in(setting, "rank");
    pf_html(out, "<tr class=\"%s\"><td>%s</td><td class=\"name\">%s", wins ? "marked" : "",
            pf_count_cell(setting, "rank").text, pf_text_in(setting, "name"));
    if (wins)
        pf_html(out, "<span class=\"tag s2\">best</span>");
    if (json_is_true(json_object_get(setting, "confirmed")))
        pf_html(out, "<span class=\"tag s6\">fresh runs</span>");
    if (json_is_true(json_object_get(setting, "dropped")))
        pf_html(out, "<span class=\"tag s6\">dropped</span>");
    pf_html(out, "</td>");
    if (isnan(rank)) {
        pf_html(out, "<td class=\"name soft\" colspan=\"%d\"><span class=\"tag s4\">%s</span> %s</td>",
                1 + PF_TUNING_COLUMNS, pf_text_in(setting, "status"), pf_text_in(setting, "reason"));
    } else {
        draw_interval(out, axis, setting);
        for (size_t i = 0; i < PF_TUNING_COLUMNS; i++)
            pf_html(out, "<td>%s</td>", pf_tuning_columns[i].spell(setting, pf_tuning_columns[i].key).text);
    }
    pf_html(out, "</tr>\n");
}

static void ranking(FILE *out, const json_t *tuning)
{
    const json_t *settings = json_object_get(tuning, "settings");
    struct axis axis = axis_of(settings);
    pf_html_section(out, "Ranked settings",
                    "The dot is the speed-up over the plain program, and the band its 95% confidence "
                    "interval. Other figures are medians.");
    pf_html(
        out,
        "<table class=\"ranks narrow\">\n<tr><th>#</th><th class=\"left\">setting</th><th class=\"chart\">");
    draw_ticks(out, axis);
    for (size_t i = 0; i < PF_TUNING_COLUMNS; i++)
        pf_html(out, "</th><th>%s", pf_tuning_heading(tuning, i));
    pf_html(out, "</th></tr>\n");
    for (size_t i = 0; i < json_array_size(settings); i++)
        setting_row(out, tuning, json_array_get(settings, i), axis);
    pf_html(out, "</table>\n<p class=\"soft\">");
    pf_html_key(out, 2, "better than plain");
    pf_html_key(out, PF_GREY, "within the noise");
    pf_html_key(out, 4, "worse");
    pf_html(out, "</p>\n");
    pf_html_section_end(out);
}

static void tiles(FILE *out, const json_t *tuning, const json_t *metric)
{
    const json_t *best = json_object_get(tuning, "best");
    char detail[64];
    pf_html(out, "<div class=\"tiles\">\n");
    if (json_is_true(json_object_get(tuning, "significant")))
        pf_html_tile(out, "Best, over plain", pf_speedup_cell(best, "speedup").text,
                     pf_text_in(best, "name"));
    else
        pf_html_tile(out, "Winner", "none",
                     strcmp(pf_text_in(tuning, "verdict"), "unconfirmed") == 0 ? "nothing was confirmed"
                                                                               : "see the conclusion");
    pf_format(detail, sizeof detail, "of %zu settings", json_array_size(json_object_get(tuning, "settings")));
    pf_html_tile(out, "Runs", pf_count_cell(tuning, "runs").text, detail);
    pf_format(detail, sizeof detail, *pf_text_in(tuning, "stopped") ? "stopped early: %s" : "%s",
              pf_text_in(tuning, "stopped"));
    pf_html_tile(out, "Time taken", pf_duration_cell(tuning, "elapsed_seconds").text, detail);
    if (*pf_text_in(metric, "pattern"))
        pf_html_tile(out, "Judged by",
                     json_is_true(json_object_get(metric, "higher_is_better")) ? "highest figure"
                                                                               : "lowest figure",
                     pf_text_in(metric, "pattern"));
    else
        pf_html_tile(out, "Judged by", "wall time", "");
    pf_html(out, "</div>\n");
}

static void details(FILE *out, const json_t *tuning)
{
    const json_t *notes = json_object_get(tuning, "notes"), *arguments = json_object_get(tuning, "arguments");
    char line[8192];
    struct pf_text text = PF_TEXT(line);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        pf_text_add(&text, "%s", i ? " " : "");
        pf_add_shell_word(&text, word ? word : "");
    }
    pf_html_section(out, "What was tuned", pf_text_in(tuning, "machine"));
    pf_html(out, "<pre>%s%s</pre>\n<ul>\n", line, text.length + 1 == sizeof line ? " ..." : "");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_string_value(json_array_get(notes, i)))
            pf_html(out, "<li>%s</li>\n", json_string_value(json_array_get(notes, i)));
    if (*pf_text_in(tuning, "profile"))
        pf_html(out, "<li>Saved as the program's profile: <code>%s</code></li>\n",
                pf_text_in(tuning, "profile"));
    pf_html(out, "</ul>\n");
    pf_html_section_end(out);
}

void pf_html_tuning(FILE *out, const json_t *tuning)
{
    const json_t *metric = json_object_get(tuning, "metric");
    const char *program = pf_text_in(tuning, "program"), *host = pf_text_in(tuning, "host");
    char facts[1024];
    pf_format(facts, sizeof facts, "%s%s%s", program, *host ? " on " : "", host);
    pf_html_begin(out, "tuning", pf_base_name(program), facts);
    pf_html(out, "<div class=\"callout s%d\"><p>%s</p><pre>%s</pre></div>\n",
            json_is_true(json_object_get(tuning, "significant")) ? 2 : PF_GREY,
            pf_text_in(tuning, "conclusion"), pf_text_in(tuning, "command"));
    tiles(out, tuning, metric);
    ranking(out, tuning);
    details(out, tuning);
    pf_html_end(out);
}
