#include "cli/tune/evidence.h"

#include "report/words.h"

#include <string.h>

PF_PRINTF(2, 3) static void fall_short(struct pf_evidence *evidence, const char *format, ...)
{
    if (evidence->shortfall[0])
        return;
    struct pf_text text = PF_TEXT(evidence->shortfall);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
}

/* THP is best effort: where memory is fragmented the kernel gives few, and nothing fails. A small region, and
 * the first few MiB of a heap, are on base pages by design. */
static void check_share(struct pf_evidence *evidence, const struct pf_report_region *region)
{
    uint64_t resident = pf_report_resident_bytes(region), got = 0;
    size_t wanted = region->wanted_page_size;
    for (size_t i = 0; i < region->share_count; i++)
        got += region->shares[i].page_size == wanted ? region->shares[i].bytes : 0;
    if (wanted > pf_os_base_page_size() && resident >= pf_max(16 * PF_MIB, 4 * wanted) && got < resident / 4)
        fall_short(evidence, "the kernel put only %s of the %s on %s pages",
                   pf_percent_word(got, resident).text, pf_report_region_name(region),
                   pf_size_word(wanted).text);
}

/* Returns its bytes on hugetlb pages. */
static uint64_t add_region(struct pf_evidence *evidence, const struct pf_report_region *region)
{
    uint64_t resident = pf_report_resident_bytes(region), hugetlb = 0;
    evidence->resident_bytes += resident;
    evidence->large_bytes += pf_report_large_bytes(region);
    if (region->kind == PF_REGION_HEAP)
        evidence->traits.heap_bytes = pf_max(evidence->traits.heap_bytes, region->mapped_bytes);
    if (region->kind == PF_REGION_BSS)
        evidence->traits.bss_bytes = pf_max(evidence->traits.bss_bytes, region->mapped_bytes);
    if (region->fell_back)
        fall_short(evidence, "the %s did not get the pages that were asked for",
                   pf_report_region_name(region));
    if (region->kind == PF_REGION_HEAP || region->kind == PF_REGION_BSS)
        check_share(evidence, region);
    for (size_t i = 0; i < region->share_count; i++)
        hugetlb += region->shares[i].source == PF_SOURCE_HUGETLB ? region->shares[i].bytes : 0;
    return hugetlb;
}

static void add_binding(struct pf_evidence *evidence, const struct pf_report_binding *binding)
{
    if (binding->thread_count <= evidence->traits.team_size)
        return;
    evidence->traits.team_size = (unsigned)binding->thread_count;
    pf_format(evidence->traits.policy, sizeof evidence->traits.policy, "%s", binding->policy);
    if (evidence->bind[0] && strcmp(evidence->bind, binding->policy) != 0)
        fall_short(evidence, "the binding was %s%s%s", binding->policy, binding->reason[0] ? ": " : "",
                   binding->reason);
}

static void add_report(const struct pf_report *report, void *context)
{
    struct pf_evidence *evidence = context;
    evidence->traits.ranks = ++evidence->reports;
    for (const struct pf_note *note = report->notes; note < report->notes + report->note_count; note++) {
        if (strcmp(note->topic, "own-malloc") == 0)
            pf_format(evidence->own_malloc, sizeof evidence->own_malloc, "%s.", note->message);
        else if (note->level == PF_NOTE_FALLBACK)
            fall_short(evidence, "%s", note->message);
    }
    if (report->regions_unavailable[0])
        fall_short(evidence, "its pages could not be checked: %s", report->regions_unavailable);
    uint64_t hugetlb = 0;
    for (size_t i = 0; i < report->region_count; i++)
        hugetlb += add_region(evidence, &report->regions[i]);
    evidence->hugetlb_bytes = pf_max(evidence->hugetlb_bytes, hugetlb);
    add_binding(evidence, &report->binding);
    const struct pf_report_counters *counters = &report->counters;
    evidence->dtlb_misses += counters->dtlb_misses.value;
    if (!counters->dtlb_misses.available)
        pf_format(evidence->uncounted, sizeof evidence->uncounted, "%s",
                  counters->unavailable[0] ? counters->unavailable : "they were not counted");
}

void pf_evidence_collect(struct pf_evidence *evidence, const struct pf_report_folder *folder,
                         const char *bind)
{
    evidence->bind = bind;
    if (!pf_report_folder_drain(folder, add_report, evidence))
        fall_short(evidence, "one of its reports is damaged");
}
