#include "cli/html/sections.h"

#include "report/counts.h"
#include "report/words.h"

static void count_tile(FILE *out, const struct pf_report *report, enum pf_event event)
{
    struct pf_report_tally total = pf_report_total_tally(report);
    double per_1000 = pf_rate_per_1000_instructions(&total, event),
           per_second = pf_rate_per_second(report, &total, event);
    char detail[64] = "";
    if (per_1000 >= 0 || per_second >= 0)
        pf_format(detail, sizeof detail, "%s per %s",
                  pf_rate_word(per_1000 >= 0 ? per_1000 : per_second).text,
                  per_1000 >= 0 ? "1000 instr." : "second");
    if (pf_tally_has(&total, event))
        pf_html_tile(out,
                     event == PF_EVENT_PAGE_FAULTS ? "Page faults" : pf_report_event_label(report, event),
                     pf_count_word(total.values[event]).text,
                     report->counters.of[event].inferred ? "inferred" : detail);
}

void pf_html_tiles(FILE *out, const struct pf_report *report, size_t threads)
{
    struct pf_memory_use memory = pf_report_memory(report);
    char detail[96];
    pf_html(out, "<div class=\"tiles\">\n");
    pf_format(detail, sizeof detail, "of %s %s", pf_bytes_word(memory.anonymous_bytes).text,
              report->memory.known ? "anonymous" : "in regions");
    if (memory.anonymous_bytes)
        pf_html_tile(out, "On large pages", pf_percent_word(memory.large_bytes, memory.anonymous_bytes).text,
                     detail);
    pf_format(detail, sizeof detail, "%s of CPU time",
              pf_duration_word(report->usage.user_ms + report->usage.system_ms).text);
    if (report->elapsed_ms)
        pf_html_tile(out, "Wall time", pf_duration_word(report->elapsed_ms).text,
                     report->usage.known ? detail : "");
    pf_format(detail, sizeof detail, "binding: %s", report->binding.policy);
    if (threads)
        pf_html_tile(out, "Threads", pf_count_word(threads).text, *report->binding.policy ? detail : "");
    count_tile(out, report, PF_EVENT_DTLB_MISSES);
    count_tile(out, report, PF_EVENT_PAGE_FAULTS);
    pf_html(out, "</div>\n");
}

static const struct card {
    pf_section *section;
    const char *title, *caption;
} cards[] = {
    {pf_view_memory, "Coverage",
     "The pages that the kernel really gave, near the peak: to all anonymous memory, and to each region."},
    {pf_view_threads, "Thread placement", "Where the threads were allowed to run, and where they were seen."},
    {pf_view_numa, "NUMA nodes", "Where the heap and static data lay, and what migration did."},
    {pf_view_counts, "Counts", "Events of the whole run."},
    {pf_view_processes, "Processes", "Those of the job that matter. The rest of the page is of the first."},
    {pf_view_spots, "Hot spots", "The sampled functions and arrays."},
    {pf_view_notes, "Notes", "What pagefit had to say during the run."},
};

struct page {
    struct pf_view view;
    FILE *out;
    const struct card *card;
    bool is_open, has_cells, is_folded;
};

static void close_table(struct page *page)
{
    pf_html(page->out, page->is_folded ? "</table></details>\n" : "</table>\n");
}

/* A heading, or the first row after those that it heads, starts a new table. */
static void open_table(struct page *page, const struct pf_row *row)
{
    enum { MOST_UNFOLDED = 16 };
    if (page->is_open && !row->heads && page->has_cells == (row->cells != NULL))
        return;
    if (page->is_open)
        close_table(page);
    else
        pf_html_section(page->out, page->card->title, page->card->caption);
    page->is_open = true;
    page->has_cells = row->cells;
    page->is_folded = row->heads > MOST_UNFOLDED;
    if (page->is_folded)
        pf_html(page->out, "<details><summary>%zu rows %s</summary>", row->heads, row->label);
    pf_html(page->out, "<table class=\"%s\">\n", row->cells ? "narrow" : "rows");
}

static void draw_row(struct pf_view *view, const struct pf_row *row)
{
    struct page *page = (struct page *)view;
    FILE *out = page->out;
    const char *cell = row->heads ? "th" : "td";
    open_table(page, row);
    pf_html(out, "<tr><%s>%s</%s>", cell, row->label, cell);
    if (row->figure)
        pf_html(out, "<%s>%s</%s>", cell, row->figure, cell);
    if (row->bar)
        pf_html_bar(out, row->bar);
    else if (row->heads)
        pf_html(out, "<th></th>");
    for (size_t i = 0; i < row->cell_count; i++)
        pf_html(out, "<%s>%s</%s>", cell, row->cells[i].text, cell);
    if (row->words) {
        pf_html(out, "<td class=\"name\" colspan=\"%d\">", 1 + !row->bar + !row->figure);
        bool has_legend = row->bar && row->bar->count && row->bar->parts[0].words[0];
        for (size_t i = 0; has_legend && i < row->bar->count; i++)
            pf_html_key(out, row->bar->parts[i].shade, row->bar->parts[i].words);
        pf_html(out, "%s</td>", row->words + (row->words[0] == ';'));
    }
    pf_html(out, "</tr>\n");
}

bool pf_html_open(FILE *out, const struct pf_report *report, pf_section *section)
{
    struct page page = {.view = {draw_row, true}, .out = out, .card = cards};
    while (page.card->section != section)
        page.card++;
    section(report, &page.view);
    if (page.is_open)
        close_table(&page);
    return page.is_open;
}

void pf_html_card(FILE *out, const struct pf_report *report, pf_section *section)
{
    if (pf_html_open(out, report, section))
        pf_html_section_end(out);
}
