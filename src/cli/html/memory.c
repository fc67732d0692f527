/* The headline figures, and the sections on which pages and nodes the memory was. */
#include "cli/html/sections.h"

#include "report/counts.h"
#include "report/words.h"

static struct pf_report_region all_regions(const struct pf_report *report)
{
    struct pf_report_region all = {0};
    for (size_t i = 0; i < report->region_count; i++)
        pf_report_add_shares(&all, &report->regions[i]);
    return all;
}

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

void pf_html_tiles(FILE *out, const struct pf_report *report, size_t threads, const char *binding)
{
    struct pf_report_region all = all_regions(report);
    uint64_t resident = pf_report_resident_bytes(&all);
    char detail[96];
    pf_html(out, "<div class=\"tiles\">\n");
    pf_format(detail, sizeof detail, "of %s resident", pf_bytes_word(resident).text);
    if (resident)
        pf_html_tile(out, "On large pages", pf_percent_word(pf_report_large_bytes(&all), resident).text,
                     detail);
    pf_format(detail, sizeof detail, "%s of CPU time",
              pf_duration_word(report->usage.user_ms + report->usage.system_ms).text);
    if (report->elapsed_ms)
        pf_html_tile(out, "Wall time", pf_duration_word(report->elapsed_ms).text,
                     report->usage.known ? detail : "");
    pf_format(detail, sizeof detail, "binding: %s", binding);
    if (threads)
        pf_html_tile(out, "Threads", pf_count_word(threads).text, *binding ? detail : "");
    count_tile(out, report, PF_EVENT_DTLB_MISSES);
    count_tile(out, report, PF_EVENT_PAGE_FAULTS);
    pf_html(out, "</div>\n");
}

static int shade_of(const struct pf_report_share *share)
{
    if (share->source == PF_SOURCE_BASE)
        return PF_HTML_GREY;
    if (share->page_size && share->page_size < 2 * PF_MIB)
        return share->source == PF_SOURCE_HUGETLB ? 4 : 5;
    return share->page_size >= PF_GIB ? 3 : share->source == PF_SOURCE_HUGETLB ? 2 : 0;
}

static void region_bar(FILE *out, const struct pf_report_region *region, double whole)
{
    struct pf_html_part parts[PF_REPORT_MAX_SHARES];
    for (size_t i = 0; i < region->share_count; i++)
        parts[i] = (struct pf_html_part){(double)region->shares[i].bytes, shade_of(&region->shares[i])};
    pf_html_bar(out, parts, region->share_count, whole);
}

void pf_html_memory_bar(FILE *out, const struct pf_report *report, double whole)
{
    struct pf_report_region all = all_regions(report);
    region_bar(out, &all, whole);
}

static void region_row(FILE *out, const struct pf_report_region *region)
{
    uint64_t resident = pf_report_resident_bytes(region);
    pf_html(out, "<tr><td>%s</td><td>%s</td>", pf_report_region_name(region), pf_bytes_word(resident).text);
    region_bar(out, region, (double)resident);
    pf_html(out, "<td class=\"name\">%s", resident ? "" : "not touched");
    for (const struct pf_report_share *share = region->shares; share < region->shares + region->share_count;
         share++) {
        char words[96];
        struct pf_text text = PF_TEXT(words);
        pf_report_describe_share(share, resident, &text);
        if (share->bytes)
            pf_html_key(out, shade_of(share), words);
    }
    if (region->fell_back && region->wanted_page_size > PF_PAGES_BASE)
        pf_html(out, "<span class=\"tag s4\">fell back from %s</span>",
                pf_size_word(region->wanted_page_size).text);
    else if (region->fell_back)
        pf_html(out, "<span class=\"tag s4\">fell back</span>");
    char remarks[256];
    struct pf_text use = PF_TEXT(remarks);
    pf_report_describe_use(region, &use);
    if (use.length)
        pf_html(out, "<div>%s</div>", remarks);
    pf_html(out, "</td></tr>\n");
}

void pf_html_coverage(FILE *out, const struct pf_report *report)
{
    if (!report->region_count && !*report->regions_unavailable)
        return;
    pf_html_section(out, "Coverage",
                    "The pages that the kernel really gave each region, near the program's peak.");
    if (*report->regions_unavailable)
        pf_html(out, "<p>Unavailable: %s</p>\n", report->regions_unavailable);
    pf_html(out, "<table class=\"wide\">\n");
    for (size_t i = 0; i < report->region_count; i++)
        region_row(out, &report->regions[i]);
    pf_html(out, "</table>\n");
    pf_html_section_end(out);
}
