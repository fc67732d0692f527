/* pagefit tlb: times each page size that is on offer, and finds the TLB's levels in the curves. */
#include "cli/tlb/curves.h"

#include "base/log.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/tlb/timing.h"
#include "os/affinity.h"
#include "os/process.h"

#include <sched.h>

struct options {
    size_t seconds;
    bool json;
};

const struct pf_syntax pf_tlb_syntax = {
    .name = "tlb",
    .summary = "measure the TLB's reach and miss cost for each page size",
    .usage = "[--seconds N] [--json]",
    .description = "Measures how many pages of each size the data TLB holds, and what a miss costs. It needs "
                   "no hardware counters and no root, and is best run on an idle CPU.",
    .flags =
        {
            {"seconds", "N", "stop measuring after this long [10]", PF_STORE(struct options, seconds),
             .most = 600},
            {"json", NULL, "print JSON", PF_STORE(struct options, json)},
        },
};

static bool has_thp(const struct pf_page_sizes *sizes, size_t size)
{
    const struct pf_thp_size *thp = pf_os_find_thp(sizes, size);
    return thp && thp->mode != PF_THP_NEVER && !sizes->thp_disabled;
}

/* A TLB cannot tell THP from hugetlb, so each size is measured once. */
static void list_sizes(const struct pf_page_sizes *sizes, struct pf_tlb *tlb)
{
    tlb->sizes[tlb->size_count++] = (struct pf_tlb_size){.page_size = sizes->base, .source = PF_SOURCE_BASE};
    for (size_t size = 2 * sizes->base; size; size *= 2)
        if (has_thp(sizes, size) || pf_os_has_hugetlb(sizes, size))
            tlb->sizes[tlb->size_count++] = (struct pf_tlb_size){
                .page_size = size, .source = has_thp(sizes, size) ? PF_SOURCE_THP : PF_SOURCE_HUGETLB};
}

/* If a page is held in pieces, reading many of them costs what as many base pages do. */
static enum pf_tlb_pieces judge_pieces(const struct pf_tlb_size *base, const struct pf_tlb_size *size)
{
    const struct pf_tlb_levels *levels = &base->levels;
    if (!size->pieces.pages || !levels->count || levels->of[0].entries > size->pieces.pages / 2)
        return PF_TLB_UNTOLD;
    size_t spanned = size->pieces.pages * base->page_size / size->page_size;
    double if_whole = pf_tlb_cost_at(size->points, size->point_count, spanned);
    double if_split = pf_tlb_cost_at(base->points, base->point_count, size->pieces.pages);
    if (if_whole > if_split / 2)
        return PF_TLB_UNTOLD;
    return size->pieces.cost_ns > (if_whole + if_split) / 2 ? PF_TLB_SPLIT : PF_TLB_WHOLE;
}

static bool measure(const struct pf_page_sizes *sizes, struct pf_tlb_page_choice choice,
                    const struct pf_tlb_size *base, struct pf_tlb_size *out)
{
    static struct pf_tlb_pages pages;
    *out = (struct pf_tlb_size){.page_size = choice.page_size, .source = choice.source};
    struct pf_text why = PF_TEXT(out->unavailable);
    if (!pf_tlb_pages_map(sizes, choice, &pages, &why))
        return false;
    out->proof = pages.proof;
    pf_tlb_time(&pages, choice.deadline_ms, out);
    pf_tlb_pages_unmap(&pages);
    out->levels = pf_tlb_find_levels(out->points, out->point_count);
    out->held = judge_pieces(base, out);
    return true;
}

static void measure_size(const struct pf_page_sizes *sizes, uint64_t deadline_ms,
                         const struct pf_tlb_size *base, struct pf_tlb_size *size)
{
    static struct pf_tlb_size other;
    struct pf_tlb_page_choice choice = {size->page_size, size->source, false, deadline_ms};
    bool measured = measure(sizes, choice, base, size);
    if (choice.source != PF_SOURCE_THP)
        return;
    if (!measured && pf_os_has_hugetlb(sizes, choice.page_size)) {
        choice.source = PF_SOURCE_HUGETLB;
        if (measure(sizes, choice, base, &other))
            *size = other;
    } else if (size->held == PF_TLB_SPLIT && choice.page_size == sizes->pmd) {
        /* A host that merges equal pages splits the page of zeroes, and leaves a program's data whole. */
        choice.own_memory = true;
        if (measure(sizes, choice, base, &other) && other.held == PF_TLB_WHOLE)
            *size = other;
    }
}

/* Each CPU has its own TLB, and cores of one machine may differ. */
static int stay_on_cpu(void)
{
    struct pf_cpuset only = {0};
    int cpu = sched_getcpu();
    if (cpu < 0 || cpu >= PF_MAX_CPUS)
        return -1;
    pf_cpuset_add(&only, (unsigned)cpu);
    return pf_os_set_affinity(0, &only) == 0 ? cpu : -1;
}

int pf_command_tlb(int argc, char **argv)
{
    static struct pf_tlb tlb;
    (void)argc;
    struct options options = {.seconds = 10};
    const char *operand = *pf_flags_parse(&pf_tlb_syntax, argv, &options, NULL).operands;
    if (operand)
        pf_die("tlb does not take '%s'; see 'pagefit tlb --help'", operand);
    uint64_t end_ms = pf_os_now_ms() + options.seconds * 1000;
    struct pf_page_sizes sizes;
    pf_os_page_sizes(&sizes);
    list_sizes(&sizes, &tlb);
    tlb.cpu = stay_on_cpu();
    pf_tlb_read_geometry(pf_tlb_cpuid, &tlb.geometry);
    for (size_t i = 0; i < tlb.size_count; i++) {
        struct pf_tlb_size *size = &tlb.sizes[i];
        uint64_t now = pf_min(pf_os_now_ms(), end_ms);
        measure_size(&sizes, now + (end_ms - now) / (tlb.size_count - i), &tlb.sizes[0], size);
        for (unsigned level = 0; level < PF_TLB_LEVELS; level++)
            size->cpuid_entries[level] = pf_tlb_cpuid_entries(&tlb.geometry, size->page_size, level);
    }
    (options.json ? pf_tlb_print_json : pf_tlb_print_text)(&tlb);
    return 0;
}
