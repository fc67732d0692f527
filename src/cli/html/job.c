/* The page of several reports, such as those of an MPI job's ranks. */
#include "cli/allocate.h"
#include "cli/html/cpu_chart.h"
#include "cli/html/pages.h"
#include "cli/html/sections.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void findings(FILE *out, const json_t *list)
{
    enum { SHOWN = 12 };
    size_t count = json_array_size(list);
    pf_html(out, "<div class=\"callout s%d\"><b>%s</b><ul>\n", count ? 1 : 2,
            count ? "What stands out" : "Nothing stands out");
    for (size_t i = 0; i < count; i++) {
        if (i == SHOWN)
            pf_html(out, "</ul><details><summary>%zu more</summary><ul>\n", count - SHOWN);
        pf_html(out, "<li>%s</li>\n", json_string_value(json_object_get(json_array_get(list, i), "message")));
    }
    pf_html(out, count > SHOWN ? "</ul></details></div>\n" : "</ul></div>\n");
}

/* A column that no rank has is left out. The first two figures stand either side of the bar. */
static void rank_table(FILE *out, const struct pf_merge *merge, bool only_odd)
{
    unsigned columns = 1U << PF_METRIC_SIZE;
    double most = 0;
    for (size_t i = 0; i < merge->count; i++) {
        const struct pf_merge_row *row = merge->rows[i];
        for (int metric = 0; metric < PF_METRIC_COUNT; metric++)
            columns |= (unsigned)row->figures.of[metric].known << metric;
        most = fmax(most, (double)row->figures.of[PF_METRIC_SIZE].value);
    }
    pf_html(out, "<table>\n<tr><th>report</th><th class=\"left\">host</th>");
    for (int metric = 0; metric < PF_METRIC_COUNT; metric++)
        if (columns >> metric & 1)
            pf_html(out, metric == PF_METRIC_SIZE ? "<th>%s</th><th></th>" : "<th>%s</th>",
                    pf_metric_headings[metric]);
    pf_html(out, "</tr>\n");
    for (size_t i = 0; i < merge->count; i++) {
        const struct pf_merge_row *row = merge->rows[i];
        if (only_odd && !row->odd)
            continue;
        pf_html(out,
                row->odd ? "<tr class=\"marked\"><td>%s<span class=\"tag s1\">odd</span></td>"
                         : "<tr><td>%s</td>",
                pf_base_name(row->name));
        pf_html(out, "<td class=\"left\">%s</td>", row->host);
        struct pf_bar bar;
        pf_bar_of_pages(&row->pages, &bar);
        bar.whole = most;
        for (int metric = 0; metric < PF_METRIC_COUNT; metric++) {
            if (columns >> metric & 1)
                pf_html(out, "<td>%s</td>", pf_figure_word(&row->figures, metric).text);
            if (metric == PF_METRIC_SIZE)
                pf_html_bar(out, &bar);
        }
        pf_html(out, "</tr>\n");
    }
    pf_html(out, "</table>\n");
}

static void ranks(FILE *out, const struct pf_merge *merge)
{
    enum { MOST_UNFOLDED = 32 };
    size_t odd = 0;
    for (size_t i = 0; i < merge->count; i++)
        odd += merge->rows[i]->odd;
    pf_html_section(
        out, "Side by side",
        "Each bar is resident memory, in the colours of the coverage above. A figure with ~ is inferred.");
    bool folded = merge->count > MOST_UNFOLDED;
    if (folded && odd && odd <= MOST_UNFOLDED)
        rank_table(out, merge, true);
    if (folded)
        pf_html(out, "<details><summary>All %zu reports</summary>\n", merge->count);
    rank_table(out, merge, false);
    if (folded)
        pf_html(out, "</details>\n");
    pf_html_section_end(out);
}

static void fill_line(const void *context, size_t index, struct pf_chart_line *line)
{
    const struct pf_merge_row *row = ((struct pf_merge_row *const *)context)[index];
    *line = (struct pf_chart_line){.allowed = row->allowed, .seen = row->seen, .node = row->node};
    pf_format(line->label, sizeof line->label, "%.14s", pf_base_name(row->name));
}

/* CPU numbers mean something within one host only, so each has a chart. */
static void placement(FILE *out, const struct pf_merge *merge)
{
    enum { MOST_UNFOLDED = 4 };
    struct pf_merge_row **rows = pf_merge_by_host(merge);
    size_t count = 0, hosts = 0;
    for (size_t i = 0; i < merge->count; i++)
        if (rows[i]->figures.of[PF_METRIC_THREADS].known)
            rows[count++] = rows[i];
    pf_html_section(out, "Thread placement", "The CPUs of each process's threads, host by host.");
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *name = rows[first]->host;
        while (end < count && strcmp(rows[end]->host, name) == 0)
            end++;
        if (hosts++ == MOST_UNFOLDED)
            pf_html(out, "<details><summary>The other hosts</summary>\n");
        pf_html(out, "<h3>%s</h3>\n", *name ? name : "An unnamed host");
        pf_html_cpu_chart(out, end - first, fill_line, rows + first);
    }
    if (hosts > MOST_UNFOLDED)
        pf_html(out, "</details>\n");
    pf_html_section_end(out);
    free(rows);
}

static struct pf_word local_word(const struct pf_report_local_share *share)
{
    return share->samples ? pf_percent_word(share->percent, 100) : (struct pf_word){"-"};
}

static void numa_by_rank(FILE *out, const struct pf_merge *merge)
{
    pf_html(out, "<table>\n<tr><th>report</th><th></th><th>moved</th><th>local before</th><th>local at the "
                 "end</th></tr>\n");
    for (size_t i = 0; i < merge->count; i++) {
        const struct pf_merge_row *row = merge->rows[i];
        struct pf_bar bar;
        pf_bar_of_nodes(&row->placement, &bar);
        pf_html(out, "<tr><td>%s</td>", pf_base_name(row->name));
        pf_html_bar(out, &bar);
        pf_html(out, "<td>%s</td><td>%s</td><td>%s</td></tr>\n",
                pf_bytes_word(row->migration.bytes_moved).text, local_word(&row->migration.before).text,
                local_word(&row->migration.after).text);
    }
    pf_html(out, "</table>\n");
    pf_html_section_end(out);
}

void pf_html_job(FILE *out, const struct pf_merge *merge)
{
    const struct pf_report *total = merge->total;
    char facts[400];
    pf_format(facts, sizeof facts, "%zu reports%s%s, added up", merge->count, *total->program ? " of " : "",
              total->program);
    pf_html_begin(out, "job", *total->program ? pf_base_name(total->program) : "Several programs", facts);
    findings(out, merge->findings);
    pf_html_tiles(out, total, merge->threads);
    pf_html_card(out, total, pf_view_memory);
    ranks(out, merge);
    pf_html_card(out, total, pf_view_spots);
    if (merge->threads)
        placement(out, merge);
    if (pf_html_open(out, total, pf_view_numa))
        numa_by_rank(out, merge);
    pf_html_card(out, total, pf_view_counts);
    pf_html_end(out);
}
