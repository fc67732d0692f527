#include "report/view.h"

#include "report/words.h"

void pf_view_row(struct pf_view *view, const char *label, const char *figure, const char *format, ...)
{
    char words[768];
    struct pf_text text = PF_TEXT(words);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
    view->draw(view, &(struct pf_row){.label = label, .figure = figure, .words = words});
}

void pf_bar_of(double amount, double whole, int shade, struct pf_bar *out)
{
    out->whole = whole;
    out->count = 1;
    out->parts[0] = (struct pf_bar_part){amount, shade, ""};
}

void pf_view_process(const struct pf_report *report, struct pf_text *out)
{
    if (report->rank >= 0)
        pf_text_add(out, ", rank %d", report->rank);
    if (report->rank >= 0 && report->rank_count > 0)
        pf_text_add(out, " of %d", report->rank_count);
    if (report->rank >= 0 && *report->host)
        pf_text_add(out, " on %s", report->host);
    if (report->processes > 1)
        pf_text_add(out, ", the largest of %u processes", report->processes);
}

/* "97% on 2M THP". */
static void describe_share(const struct pf_report_share *share, uint64_t resident, struct pf_text *out)
{
    static const char *const source_words[] = {[PF_SOURCE_AUTO] = "large pages",
                                               [PF_SOURCE_THP] = "THP",
                                               [PF_SOURCE_HUGETLB] = "hugetlb",
                                               [PF_SOURCE_BASE] = "base pages"};
    pf_text_add(out, "%s on ", pf_percent_word(share->bytes, resident).text);
    if (share->page_size)
        pf_text_add(out, "%s ", pf_size_word(share->page_size).text);
    pf_text_add(out, "%s%s", source_words[share->source], share->inferred ? " (inferred)" : "");
}

static int shade_of(const struct pf_report_share *share)
{
    if (share->source == PF_SOURCE_BASE)
        return PF_GREY;
    if (share->page_size && share->page_size < 2 * PF_MIB)
        return share->source == PF_SOURCE_HUGETLB ? 4 : 5;
    return share->page_size >= PF_GIB ? 3 : share->source == PF_SOURCE_HUGETLB ? 2 : 0;
}

void pf_bar_of_pages(const struct pf_report_region *region, struct pf_bar *out)
{
    uint64_t resident = pf_report_resident_bytes(region);
    out->whole = (double)resident;
    out->count = 0;
    for (const struct pf_report_share *share = region->shares; share < region->shares + region->share_count;
         share++) {
        if (!share->bytes)
            continue;
        struct pf_bar_part *part = &out->parts[out->count++];
        *part = (struct pf_bar_part){(double)share->bytes, shade_of(share), ""};
        struct pf_text words = PF_TEXT(part->words);
        describe_share(share, resident, &words);
    }
}

/* What was left on base pages and why, and what the large ones may cost. It adds nothing for small amounts.
 */
static void describe_use(const struct pf_report_region *region, struct pf_text *out)
{
    const uint64_t notable = 4 * PF_MIB;
    if (region->thin_bytes >= notable)
        pf_text_add(out, "%s stayed on base pages, being thinly used",
                    pf_bytes_word(region->thin_bytes).text);
    if (region->split_bytes >= notable)
        pf_text_add(out, "%s%s was on base pages after a fork", out->length ? "; " : "",
                    pf_bytes_word(region->split_bytes).text);
    if (region->excess_bytes >= notable)
        pf_text_add(out, "%slarge pages cost up to %s (inferred)", out->length ? "; " : "",
                    pf_bytes_word(region->excess_bytes).text);
}

static void view_region(const struct pf_report_region *region, struct pf_view *view)
{
    char words[256];
    struct pf_text text = PF_TEXT(words);
    struct pf_bar bar;
    pf_bar_of_pages(region, &bar);
    pf_text_add(&text, "%s%s", bar.count ? "" : "not touched", region->fell_back ? "; fell back" : "");
    if (region->fell_back && region->wanted_page_size > PF_PAGES_BASE)
        pf_text_add(&text, " (wanted %s)", pf_size_word(region->wanted_page_size).text);
    struct pf_word size = pf_bytes_word(pf_report_resident_bytes(region));
    view->draw(view,
               &(struct pf_row){
                   .label = pf_report_region_name(region), .figure = size.text, .words = words, .bar = &bar});
    text = PF_TEXT(words);
    describe_use(region, &text);
    if (text.length)
        pf_view_row(view, "", "", "%s", words);
}

void pf_view_memory(const struct pf_report *report, struct pf_view *view)
{
    if (*report->regions_unavailable)
        pf_view_row(view, "memory", NULL, "unavailable: %s", report->regions_unavailable);
    else
        for (size_t i = 0; i < report->region_count; i++)
            view_region(&report->regions[i], view);
}

void pf_view_threads(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_report_binding *binding = &report->binding;
    char words[512];
    struct pf_text text = PF_TEXT(words);
    if (binding->thread_count) {
        pf_report_describe_threads(binding, &text);
        pf_view_row(view, "threads", pf_count_word(binding->thread_count).text, "%s", words);
    }
    if (*binding->reason || (*binding->policy && binding->thread_count))
        pf_view_row(view, "binding", binding->policy, "%s", binding->reason);
}

void pf_view_notes(const struct pf_report *report, struct pf_view *view)
{
    for (const struct pf_note *note = report->notes; note < report->notes + report->note_count; note++)
        if (!note->printed || view->is_roomy)
            pf_view_row(view, note->level == PF_NOTE_INFO ? "note" : pf_note_level_name(note->level), NULL,
                        "%s", note->message);
}
