/* The rows of counts: one for each event, and a table by thread. */
#include "report/counts.h"
#include "report/view.h"
#include "report/words.h"

#include <string.h>

enum { MOST_ROWS = 8, BUSIEST_ROWS = 6 };

static void view_count(const struct pf_report *report, size_t event, const char *aside, struct pf_view *view)
{
    const struct pf_report_counter *counter = &report->counters.of[event];
    const char *label = pf_report_event_label(report, event);
    struct pf_report_tally total = pf_report_total_tally(report);
    double per_second = pf_rate_per_second(report, &total, event);
    double per_1000 = event == PF_EVENT_INSTRUCTIONS ? -1 : pf_rate_per_1000_instructions(&total, event);
    char line[512];
    struct pf_text text = PF_TEXT(line);
    bool is_share = event == PF_EVENT_WALK_CYCLES && pf_walk_share(&total) >= 0;
    if (is_share)
        pf_text_add(&text, "  up to %s of the time was lost to page walks",
                    pf_percent_word((uint64_t)(pf_walk_share(&total) * 1e6), 1000000).text);
    else if (per_second >= 0)
        pf_text_add(&text, "  %s/s", pf_rate_word(per_second).text);
    if (per_1000 >= 0 && !is_share)
        pf_text_add(&text, ", %s per 1000 instructions", pf_rate_word(per_1000).text);
    if (*counter->event && strcmp(counter->event, label) != 0)
        pf_text_add(&text, "  %s", counter->event);
    if (counter->inferred)
        pf_text_add(&text, " (inferred: it was counted part of the time)");
    pf_view_row(view, label, pf_count_word(counter->value).text, "%s%s", text.length ? line + 2 : "", aside);
}

/* A reason is said once. Without TLB counts, the other hardware events go unmentioned. A machine
 * that has no counters never will, so the summary spends few words on that. */
static void view_events(const struct pf_report *report, struct pf_view *view)
{
    static const enum pf_event order[PF_EVENT_COUNT] = {
        PF_EVENT_DTLB_MISSES, PF_EVENT_ITLB_MISSES,  PF_EVENT_WALK_CYCLES, PF_EVENT_L1D_MISSES,
        PF_EVENT_CYCLES,      PF_EVENT_INSTRUCTIONS, PF_EVENT_PAGE_FAULTS};
    const struct pf_report_counters *counters = &report->counters;
    bool has_tlb = counters->dtlb_misses.available || counters->itlb_misses.available;
    bool is_brief = !has_tlb && !view->is_roomy && counters->page_faults.available &&
                    strncmp(counters->unavailable, PF_NO_PMU, strlen(PF_NO_PMU)) == 0;
    const char *said = "", *aside = is_brief ? "; TLB misses unavailable: no hardware counters here" : "";
    for (size_t i = 0; i < pf_report_event_count(report); i++) {
        size_t event = i < PF_EVENT_COUNT ? order[i] : i;
        const char *reason = pf_report_event_reason(report, event),
                   *label = pf_report_event_label(report, event);
        bool minor = event >= PF_BASIC_EVENTS && event < PF_EVENT_COUNT;
        if (counters->of[event].available) {
            view_count(report, event, event == PF_EVENT_PAGE_FAULTS ? aside : "", view);
        } else if (minor
                       ? has_tlb && *reason && event != PF_EVENT_WALK_CYCLES
                       : has_tlb || event >= PF_EVENT_COUNT || (event != PF_EVENT_ITLB_MISSES && !is_brief)) {
            bool news = *reason && strcmp(reason, said) != 0;
            pf_view_row(view, event == PF_EVENT_DTLB_MISSES && !has_tlb ? "TLB misses" : label, NULL,
                        "unavailable%s%s", news ? ": " : "", news ? reason : "");
            said = reason;
        }
    }
}

struct table {
    const struct pf_report *report;
    unsigned columns; /* a bit for each event */
    uint64_t most_us;
};

/* Draws the table's heading if there is no tally. */
static void view_tally(const struct table *table, const struct pf_report_tally *tally, struct pf_view *view)
{
    struct pf_word words[PF_MAX_EVENTS],
        time = tally ? pf_duration_word(tally->cpu_us / 1000) : (struct pf_word){"CPU time"};
    struct pf_cell cells[PF_MAX_EVENTS];
    char label[40] = "by thread";
    struct pf_bar bar;
    struct pf_row row = {.label = label,
                         .figure = time.text,
                         .cells = cells,
                         .heads = tally ? 0 : table->report->tallies.count};
    for (size_t event = 0; event < pf_report_event_count(table->report); event++) {
        const char *name = pf_report_event_label(table->report, event);
        words[event] =
            tally && pf_tally_has(tally, event) ? pf_count_word(tally->values[event]) : (struct pf_word){"-"};
        if (table->columns >> event & 1)
            cells[row.cell_count++] =
                (struct pf_cell){tally ? words[event].text : name, (int)pf_max(strlen(name), 10)};
    }
    if (tally) {
        pf_format(label, sizeof label, "  %s%s", pf_tally_name(tally).text,
                  tally->ended && view->is_roomy ? ", ended" : "");
        pf_bar_of((double)tally->cpu_us, (double)table->most_us, tally->omp_thread < 0 ? PF_GREY : 0, &bar);
        row.bar = &bar;
    }
    view->draw(view, &row);
}

static uint64_t weight_of(const struct pf_report_tally *tally)
{
    return pf_tally_has(tally, PF_EVENT_DTLB_MISSES) ? tally->values[PF_EVENT_DTLB_MISSES] : tally->cpu_us;
}

static bool is_among_busiest(const struct pf_report_tallies *tallies, size_t index)
{
    size_t busier = 0;
    uint64_t own = weight_of(&tallies->of[index]);
    for (size_t i = 0; i < tallies->count && busier < BUSIEST_ROWS; i++)
        busier += tallies->of[i].tid &&
                  (weight_of(&tallies->of[i]) > own || (weight_of(&tallies->of[i]) == own && i < index));
    return busier < BUSIEST_ROWS;
}

static void view_threads(const struct pf_report *report, struct pf_view *view)
{
    const struct pf_report_tallies *tallies = &report->tallies;
    if (tallies->count < 2)
        return;
    struct table table = {.report = report};
    for (size_t i = 0; i < tallies->count; i++) {
        table.columns |= tallies->of[i].known;
        table.most_us = pf_max(table.most_us, tallies->of[i].cpu_us);
    }
    view_tally(&table, NULL, view);
    struct pf_report_tally others = {.omp_thread = -1, .known = table.columns};
    for (size_t i = 0; i < tallies->count; i++) {
        const struct pf_report_tally *tally = &tallies->of[i];
        if (view->is_roomy || tallies->count <= MOST_ROWS || !tally->threads ||
            (tally->tid && is_among_busiest(tallies, i))) {
            view_tally(&table, tally, view);
            continue;
        }
        others.threads += tally->threads;
        others.cpu_us += tally->cpu_us;
        others.known &= tally->known;
        for (size_t event = 0; event < PF_MAX_EVENTS; event++)
            others.values[event] += tally->values[event];
    }
    if (others.threads)
        view_tally(&table, &others, view);
}

void pf_view_counts(const struct pf_report *report, struct pf_view *view)
{
    enum { NOTABLE_MS = 100 };
    const struct pf_report_counters *counters = &report->counters;
    view_events(report, view);
    view_threads(report, view);
    bool began_late = false;
    for (size_t event = 0; event < pf_report_event_count(report); event++)
        began_late |=
            counters->of[event].available && strcmp(counters->of[event].event, PF_KERNEL_FAULTS) != 0;
    if (began_late && counters->missed_ms >= NOTABLE_MS)
        pf_view_row(view, "note", NULL, "the counts leave out the first %s",
                    pf_duration_word(counters->missed_ms).text);
}
