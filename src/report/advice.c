#include "report/advice.h"

#include "report/counts.h"
#include "report/words.h"

#include <string.h>

/* Rules of thumb. Below the first, TLBs hold all of a program's base pages, or nearly. */
#define NOTABLE_BYTES (16 * PF_MIB)
#define GIGANTIC_BYTES (4 * PF_GIB)
enum { NOTABLE_CPU_MS = 500, NOTABLE_FAULTS = 50000, NOTABLE_SAMPLES = 100 };

/* At some 20 cycles a miss, and an instruction a cycle, each is about 2% of the time. */
#define HIGH_PER_1000_INSTRUCTIONS 1.0
#define HIGH_WALK_SHARE 0.02
#define HIGH_PER_CPU_SECOND 2.5e6

enum level { UNKNOWN, LOW, HIGH };

struct facts {
    const struct pf_report *report;
    struct pf_report_tally total;
    uint64_t resident, large, thin, split;
    size_t largest_page;
    const struct pf_report_region *biggest, *fallen; /* each may be NULL */
    bool base_by_choice;
    enum level dtlb, itlb;
};

static enum level level_of(const struct pf_report_tally *total, enum pf_event event)
{
    double per_1000 = pf_rate_per_1000_instructions(total, event);
    if (event == PF_EVENT_DTLB_MISSES && pf_tally_has(total, event) && total->cpu_us &&
        pf_walk_share(total) >= 0)
        return pf_walk_share(total) >= HIGH_WALK_SHARE ? HIGH : LOW;
    if (per_1000 >= 0)
        return per_1000 >= HIGH_PER_1000_INSTRUCTIONS ? HIGH : LOW;
    if (!pf_tally_has(total, event) || !total->cpu_us)
        return UNKNOWN;
    return (double)total->values[event] * 1e6 / (double)total->cpu_us >= HIGH_PER_CPU_SECOND ? HIGH : LOW;
}

static void add_region(struct facts *facts, const struct pf_report_region *region)
{
    uint64_t resident = pf_report_resident_bytes(region);
    facts->resident += resident;
    facts->thin += region->thin_bytes;
    facts->split += region->split_bytes;
    facts->large += pf_report_large_bytes(region);
    if (!facts->biggest || resident > pf_report_resident_bytes(facts->biggest))
        facts->biggest = region;
    if (region->fell_back && (!facts->fallen || resident > pf_report_resident_bytes(facts->fallen)))
        facts->fallen = region;
    for (const struct pf_report_share *share = region->shares; share < region->shares + region->share_count;
         share++)
        facts->largest_page = pf_max(facts->largest_page, share->bytes ? share->page_size : 0);
}

static struct facts facts_of(const struct pf_report *report)
{
    struct facts facts = {.report = report, .total = pf_report_total_tally(report)};
    for (size_t i = 0; i < report->region_count && !*report->regions_unavailable; i++)
        add_region(&facts, &report->regions[i]);
    const struct pf_report_share *share = facts.biggest ? pf_report_main_share(facts.biggest) : NULL;
    facts.base_by_choice = share && share->source == PF_SOURCE_BASE && facts.biggest->wanted_page_size &&
                           facts.biggest->wanted_page_size <= share->page_size;
    /* A short run misses mostly while it starts. */
    if (!report->usage.known || facts.total.cpu_us >= NOTABLE_CPU_MS * 1000) {
        facts.dtlb = level_of(&facts.total, PF_EVENT_DTLB_MISSES);
        facts.itlb = level_of(&facts.total, PF_EVENT_ITLB_MISSES);
    }
    return facts;
}

static void add_misses(const struct facts *facts, enum pf_event event, const char *verdict,
                       struct pf_text *out)
{
    double per_1000 = pf_rate_per_1000_instructions(&facts->total, event);
    double rate =
        per_1000 >= 0 ? per_1000 : (double)facts->total.values[event] * 1e6 / (double)facts->total.cpu_us;
    pf_text_add(out, "%s are %s (%s %s)", pf_report_event_label(facts->report, event), verdict,
                pf_rate_word(rate).text, per_1000 >= 0 ? "per 1000 instructions" : "per CPU second");
}

/* The data with the most samples, if there are enough of them and it has at least `percent`. */
static const struct pf_spot *hottest(const struct facts *facts, enum pf_sample_cause cause, unsigned percent)
{
    const struct pf_spot_table *table = &facts->report->hot_spots.tables[cause];
    const struct pf_spot *spot = &table->data.of[0];
    bool telling = table->samples >= NOTABLE_SAMPLES && table->data.count && spot->kind != PF_SPOT_OTHER;
    return telling && spot->weight >= table->total / 100 * percent ? spot : NULL;
}

/* A spot is described at length in its own row, so its name is enough here. */
static void add_spot(const struct facts *facts, enum pf_sample_cause cause, const char *measure,
                     struct pf_text *out)
{
    const struct pf_spot_table *table = &facts->report->hot_spots.tables[cause];
    const struct pf_spot *spot = &table->data.of[0];
    pf_text_add(out, "%s of the %s ", pf_percent_word(spot->weight, pf_max(table->total, spot->weight)).text,
                measure);
    if (spot->kind == PF_SPOT_STACK)
        pf_text_add(out, "the stacks");
    else if (spot->kind == PF_SPOT_HEAP || spot->kind == PF_SPOT_MAPPING)
        pf_text_add(out, "the %s from %s", pf_bytes_word(spot->bytes).text,
                    *spot->source ? spot->source : "an unknown site");
    else
        pf_text_add(out, "%s", *spot->name ? spot->name : "static data");
}

/* Whether --regions named it. Without the settings, that is taken to be so of each region in the report. */
static bool has_region(const struct pf_report *report, enum pf_region kind)
{
    if (report->settings.known)
        return strstr(report->settings.regions, pf_region_name(kind));
    for (size_t i = 0; i < report->region_count; i++)
        if (report->regions[i].kind == kind)
            return true;
    return false;
}

/* The default regions, the others that were in use, and one more. */
static void suggest_region(const struct pf_report *report, enum pf_region kind, struct pf_text *out)
{
    pf_text_add(out, ": --regions heap,bss");
    for (enum pf_region other = PF_REGION_DATA; other < PF_REGION_API; other++)
        if (other == kind || has_region(report, other))
            pf_text_add(out, ",%s", pf_region_name(other));
    pf_text_add(out, " is worth a try");
}

/* Each rule says nothing unless it applies. */

static void crowded(const struct facts *facts, struct pf_text *out)
{
    pf_processes_describe_crowding(&facts->report->by_process, out);
    if (out->length)
        pf_text_add(
            out, ": look for OMP_PROC_BIND or taskset in what starts them, or for a job with too few CPUs");
    for (size_t i = 0; i < facts->report->note_count && !out->length; i++)
        if (strcmp(facts->report->notes[i].topic, "bind-shared") == 0)
            pf_text_add(
                out,
                "threads took turns on a CPU, which costs more than any page size gains: give each its own");
}

static void fell_back(const struct facts *facts, struct pf_text *out)
{
    if (facts->fallen && pf_report_resident_bytes(facts->fallen) >= NOTABLE_BYTES)
        pf_text_add(
            out,
            "the %s did not get the pages it asked for: 'pagefit doctor' shows how to make them available",
            pf_report_region_name(facts->fallen));
}

static void code_misses(const struct facts *facts, struct pf_text *out)
{
    if (facts->itlb != HIGH || has_region(facts->report, PF_REGION_TEXT))
        return;
    add_misses(facts, PF_EVENT_ITLB_MISSES, "high", out);
    suggest_region(facts->report, PF_REGION_TEXT, out);
}

static void base_pages(const struct facts *facts, struct pf_text *out)
{
    if (!facts->base_by_choice || facts->resident < NOTABLE_BYTES || facts->dtlb == LOW)
        return;
    if (facts->dtlb == HIGH)
        add_misses(facts, PF_EVENT_DTLB_MISSES, "high", out);
    else
        pf_text_add(out, "%s is more than a TLB covers", pf_bytes_word(facts->resident).text);
    pf_text_add(out, " on base pages: compare with --pages auto");
}

/* The bytes of a kind of memory that are on base pages, and that thin use or a fork does not explain. */
static uint64_t left_out(const struct pf_report *report, enum pf_memory_kind kind, enum pf_region home)
{
    uint64_t bytes = has_region(report, home) ? 0 : report->memory.base_bytes[kind];
    for (const struct pf_report_region *region = report->regions;
         region < report->regions + report->region_count; region++)
        if (region->kind == home)
            bytes -= pf_min(bytes, region->thin_bytes + region->split_bytes);
    return bytes;
}

static void uncovered(const struct facts *facts, struct pf_text *out)
{
    static const struct {
        enum pf_memory_kind kind;
        enum pf_region home;
    } homes[] = {{PF_MEMORY_MAPPINGS, PF_REGION_MMAP},
                 {PF_MEMORY_STACKS, PF_REGION_STACK},
                 {PF_MEMORY_HEAP, PF_REGION_HEAP}};
    const struct pf_memory_use *memory = &facts->report->memory;
    for (size_t i = 0; i < PF_COUNT(homes) && !out->length && facts->dtlb != LOW; i++) {
        uint64_t bytes = left_out(facts->report, homes[i].kind, homes[i].home);
        if (bytes < 4 * NOTABLE_BYTES || bytes < memory->anonymous_bytes / 3)
            continue;
        pf_text_add(out, "%s of the %s is %s, on base pages", pf_bytes_word(bytes).text,
                    pf_bytes_word(memory->anonymous_bytes).text, pf_memory_kinds[homes[i].kind].words);
        suggest_region(facts->report, homes[i].home, out);
    }
}

static void faults(const struct facts *facts, struct pf_text *out)
{
    const struct pf_report_usage *usage = &facts->report->usage;
    uint64_t count = facts->total.values[PF_EVENT_PAGE_FAULTS];
    /* A first touch of all its memory, on the smallest pages, explains this many. */
    uint64_t first_touches = usage->peak_bytes / (4 * PF_KIB);
    bool keeps = facts->report->settings.keep_heap, maps = has_region(facts->report, PF_REGION_MMAP);
    if (count >= NOTABLE_FAULTS && count / 2 > first_touches && usage->system_ms >= NOTABLE_CPU_MS / 5 &&
        usage->system_ms * 4 > usage->user_ms && !(keeps && maps))
        pf_text_add(out,
                    "%s of the CPU time was the kernel's, and %s page faults show memory being given back "
                    "and taken again: try%s%s",
                    pf_percent_word(usage->system_ms, usage->system_ms + usage->user_ms).text,
                    pf_count_word(count).text, keeps ? "" : " --keep-heap", maps ? "" : " --regions all");
}

static void low_coverage(const struct facts *facts, struct pf_text *out)
{
    if (facts->resident < 2 * NOTABLE_BYTES || facts->large >= facts->resident / 2 || facts->base_by_choice ||
        facts->dtlb == LOW)
        return;
    uint64_t unexplained =
        facts->resident - pf_min(facts->resident, facts->large + facts->thin + facts->split);
    pf_text_add(out,
                "only %s of %s was on large pages: ", pf_percent_word(facts->large, facts->resident).text,
                pf_bytes_word(facts->resident).text);
    if (facts->split > pf_max(facts->thin, unexplained))
        pf_text_add(out,
                    "writes after a fork split them, until the child has gone. Start workers by spawn, or "
                    "before the large arrays are filled");
    else if (facts->thin > unexplained)
        pf_text_add(
            out, "the rest is too thinly used. --pages with a size gives them all the same, for more memory");
    else
        pf_text_add(out, "'pagefit doctor' shows what this machine lacks");
}

static void hot_data(const struct facts *facts, struct pf_text *out)
{
    enum pf_sample_cause cause = facts->dtlb == UNKNOWN ? PF_SAMPLE_TIME : PF_SAMPLE_DTLB_MISS;
    const struct pf_spot *spot = facts->dtlb == LOW ? NULL : hottest(facts, cause, 40);
    if (!spot)
        return;
    enum pf_region home = spot->kind == PF_SPOT_STACK     ? PF_REGION_STACK
                          : spot->kind == PF_SPOT_MAPPING ? PF_REGION_MMAP
                                                          : PF_REGION_COUNT;
    bool is_outside = home != PF_REGION_COUNT && !has_region(facts->report, home);
    /* Time at small data, such as a function's own variables, says nothing of the TLB. */
    if (cause == PF_SAMPLE_TIME && spot->bytes < NOTABLE_BYTES / 2)
        return;
    add_spot(facts, cause, cause == PF_SAMPLE_TIME ? "CPU time went to accesses of" : "DTLB misses fell on",
             out);
    if (is_outside)
        suggest_region(facts->report, home, out);
    else
        pf_text_add(out, ": if that is walked with a long stride or at random, reordering or blocking the "
                         "loops may gain more than any setting");
}

static void data_misses(const struct facts *facts, struct pf_text *out)
{
    if (facts->dtlb != HIGH)
        return;
    add_misses(facts, PF_EVENT_DTLB_MISSES, "high", out);
    if (facts->resident >= GIGANTIC_BYTES && facts->largest_page < PF_GIB &&
        facts->biggest->wanted_page_size < PF_GIB)
        pf_text_add(out, " over %s: larger pages, such as --pages 1G, are worth a try",
                    pf_bytes_word(facts->resident).text);
    else if (facts->report->hot_spots.wanted)
        pf_text_add(out, ": look at the loops of the functions that the profile lists");
    else
        pf_text_add(out, ": --counters sample shows the arrays and functions that cause them");
}

/* Threads that spin while they wait hide this. */
static void imbalance(const struct facts *facts, struct pf_text *out)
{
    const struct pf_report_tallies *tallies = &facts->report->tallies;
    const struct pf_report_tally *busiest = NULL;
    uint64_t sum = 0, team = 0;
    for (const struct pf_report_tally *tally = tallies->of; tally < tallies->of + tallies->count; tally++) {
        /* One that ended may have taken its number over from another. */
        if (tally->omp_thread < 0 && tally->cpu_us > facts->total.cpu_us / 20)
            return;
        if (tally->omp_thread < 0)
            continue;
        busiest = !busiest || tally->cpu_us > busiest->cpu_us ? tally : busiest;
        sum += tally->cpu_us;
        team++;
    }
    if (team < 2 || busiest->cpu_us < 2 * NOTABLE_CPU_MS * 1000)
        return;
    uint64_t mean = (sum - busiest->cpu_us) / (team - 1);
    if (mean < busiest->cpu_us / 2)
        pf_text_add(out,
                    "thread %d worked %s and the others %s each: look for serial parts or an uneven schedule "
                    "before tuning pages",
                    busiest->omp_thread, pf_duration_word(busiest->cpu_us / 1000).text,
                    pf_duration_word(mean / 1000).text);
}

static void nodes(const struct facts *facts, struct pf_text *out)
{
    const struct pf_report *report = facts->report;
    const struct pf_report_migration *migration = &report->migration;
    if (migration->pages_moved && migration->before.samples && migration->after.samples &&
        migration->after.percent >= migration->before.percent + 10) {
        pf_text_add(out,
                    "migration raised the local share from %u%% to %u%%: initialise the arrays in parallel, "
                    "so that their pages start where they are used",
                    migration->before.percent, migration->after.percent);
        return;
    }
    bool spans = false;
    int first = -1;
    for (size_t i = 0; i < report->binding.thread_count; i++) {
        int node = report->binding.threads[i].node;
        first = first < 0 ? node : first;
        spans |= node >= 0 && node != first;
    }
    if (spans && facts->resident >= 16 * NOTABLE_BYTES && strcmp(migration->state, "off") == 0)
        pf_text_add(out, "the threads ran on several NUMA nodes: --migrate on shows whether their pages are "
                         "local, and moves those that are not");
}

static void few_misses(const struct facts *facts, struct pf_text *out)
{
    if (facts->dtlb != LOW)
        return;
    add_misses(facts, PF_EVENT_DTLB_MISSES, "rare", out);
    pf_text_add(out, ": larger pages have little left to gain");
}

struct pf_advice pf_report_advice(const struct pf_report *report)
{
    /* What costs most, and is surest, comes first. */
    static const struct {
        const char *kind;
        void (*rule)(const struct facts *facts, struct pf_text *out);
    } rules[] = {
        {"crowded", crowded},       {"fallback", fell_back}, {"itlb", code_misses},
        {"base_pages", base_pages}, {"faults", faults},      {"uncovered", uncovered},
        {"coverage", low_coverage}, {"hot_data", hot_data},  {"dtlb", data_misses},
        {"imbalance", imbalance},   {"numa", nodes},         {"few_misses", few_misses},
    };
    struct facts facts = facts_of(report);
    struct pf_advice advice = {0};
    struct pf_text text = PF_TEXT(advice.message);
    for (size_t i = 0; i < PF_COUNT(rules) && !text.length; i++) {
        rules[i].rule(&facts, &text);
        advice.kind = text.length ? rules[i].kind : "";
    }
    return advice;
}
