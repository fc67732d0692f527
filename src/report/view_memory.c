/* The rows of memory: all of it, then each region, and what large pages saved. */
#include "report/view.h"

#include "report/words.h"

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

/* Largest first. It leaves out what is under a tenth of the rest. */
static void describe_rest(struct pf_memory_use memory, struct pf_text *out)
{
    uint64_t rest = memory.anonymous_bytes - memory.large_bytes;
    for (const char *before = memory.large_bytes ? "; the rest: " : ": ";; before = ", ") {
        uint64_t *most = memory.base_bytes;
        for (size_t kind = 1; kind < PF_MEMORY_KINDS; kind++)
            most = memory.base_bytes[kind] > *most ? &memory.base_bytes[kind] : most;
        if (*most <= rest / 10)
            return;
        pf_text_add(out, "%s%s of %s", before, pf_bytes_word(*most).text,
                    pf_memory_kinds[most - memory.base_bytes].words);
        *most = 0;
    }
}

void pf_view_memory_use(const struct pf_memory_use *memory, struct pf_view *view)
{
    char words[320];
    struct pf_text text = PF_TEXT(words);
    pf_text_add(&text, "%s on large pages%s",
                pf_percent_word(memory->large_bytes, memory->anonymous_bytes).text,
                memory->inferred ? " (inferred)" : "");
    describe_rest(*memory, &text);
    struct pf_bar bar;
    pf_bar_of_memory(memory->anonymous_bytes, memory->large_bytes, memory->anonymous_bytes, &bar);
    struct pf_word size = pf_bytes_word(memory->anonymous_bytes);
    view->draw(view, &(struct pf_row){.label = "memory", .figure = size.text, .words = words, .bar = &bar});
    if (memory->file_bytes >= (view->is_roomy ? 1 : pf_max(memory->anonymous_bytes / 4, 16 * PF_MIB)))
        pf_view_row(view, "", "", "besides %s of mapped files and shared memory",
                    pf_bytes_word(memory->file_bytes).text);
}

void pf_bar_of_memory(uint64_t bytes, uint64_t large_bytes, uint64_t whole, struct pf_bar *out)
{
    pf_bar_of((double)large_bytes, (double)whole, 0, out);
    out->parts[out->count++] =
        (struct pf_bar_part){(double)(bytes - pf_min(bytes, large_bytes)), PF_GREY, ""};
}

void pf_view_memory(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_report_savings *saved = &report->saved;
    if (*report->regions_unavailable) {
        pf_view_row(view, "memory", NULL, "unavailable: %s", report->regions_unavailable);
        return;
    }
    struct pf_memory_use memory = pf_report_memory(report);
    if (report->memory.known)
        pf_view_memory_use(&memory, view);
    for (size_t i = 0; i < report->region_count; i++)
        view_region(&report->regions[i], view);
    if (saved->known)
        pf_view_row(view, "saved", pf_duration_word(saved->cpu_ms).text,
                    "of CPU time%s (inferred): %s fewer page faults than on base pages, at %s ns each",
                    saved->at_most ? " at most" : "", pf_count_word(saved->faults).text,
                    pf_count_word(saved->fault_ns).text);
}
