#include "report/counts.h"

#include "report/words.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *key, *label;
} names[PF_EVENT_COUNT] = {
    [PF_EVENT_DTLB_MISSES] = {"dtlb_misses", "DTLB misses"},
    [PF_EVENT_ITLB_MISSES] = {"itlb_misses", "ITLB misses"},
    [PF_EVENT_PAGE_FAULTS] = {"page_faults", "page faults"},
    [PF_EVENT_L1D_MISSES] = {"l1d_misses", "L1D misses"},
    [PF_EVENT_CYCLES] = {"cycles", "cycles"},
    [PF_EVENT_INSTRUCTIONS] = {"instructions", "instructions"},
    [PF_EVENT_WALK_CYCLES] = {"walk_cycles", "walk cycles"},
};

const char *pf_event_key(enum pf_event event)
{
    return names[event].key;
}

const char *pf_report_event_label(const struct pf_report *report, size_t event)
{
    return event < PF_EVENT_COUNT ? names[event].label : report->counters.extra_names[event - PF_EVENT_COUNT];
}

/* Older reports have one reason for all. */
const char *pf_report_event_reason(const struct pf_report *report, size_t event)
{
    const struct pf_report_counter *counter = &report->counters.of[event];
    if (counter->available)
        return "";
    return *counter->reason || event >= PF_BASIC_EVENTS ? counter->reason : report->counters.unavailable;
}

struct pf_report_tally pf_report_total_tally(const struct pf_report *report)
{
    struct pf_report_tally total = {.omp_thread = -1,
                                    .cpu_us = (report->usage.user_ms + report->usage.system_ms) * 1000};
    for (size_t event = 0; event < pf_report_event_count(report); event++) {
        total.known |= (unsigned)report->counters.of[event].available << event;
        total.values[event] = report->counters.of[event].value;
    }
    return total;
}

double pf_rate_per_second(const struct pf_report *report, const struct pf_report_tally *tally, size_t event)
{
    bool whole_life = strcmp(report->counters.of[event].event, PF_KERNEL_FAULTS) == 0;
    uint64_t ms =
        report->elapsed_ms - (whole_life ? 0 : pf_min(report->counters.missed_ms, report->elapsed_ms));
    return pf_tally_has(tally, event) && ms ? (double)tally->values[event] * 1000 / (double)ms : -1;
}

double pf_rate_per_1000_instructions(const struct pf_report_tally *tally, size_t event)
{
    uint64_t instructions =
        pf_tally_has(tally, PF_EVENT_INSTRUCTIONS) ? tally->values[PF_EVENT_INSTRUCTIONS] : 0;
    return pf_tally_has(tally, event) && instructions
               ? (double)tally->values[event] * 1000 / (double)instructions
               : -1;
}

double pf_walk_share(const struct pf_report_tally *tally)
{
    uint64_t cycles = pf_tally_has(tally, PF_EVENT_CYCLES) ? tally->values[PF_EVENT_CYCLES] : 0;
    return pf_tally_has(tally, PF_EVENT_WALK_CYCLES) && cycles
               ? (double)pf_min(tally->values[PF_EVENT_WALK_CYCLES], cycles) / (double)cycles
               : -1;
}

/* printf's %f would follow the program's locale. */
struct pf_word pf_rate_word(double rate)
{
    static const char *const units[] = {"", " k", " M", " G", " T", " P", " E"};
    if (rate < 0.0005)
        return rate > 0 ? (struct pf_word){"<0.001"} : (struct pf_word){"0"};
    size_t unit = 0;
    for (; rate >= (unit ? 999.5 : 9999.5) && unit + 1 < PF_COUNT(units); unit++)
        rate /= 1000;
    if (rate >= 999.5 && !unit)
        return pf_count_word((uint64_t)(rate * 2 + 1) / 2);
    int decimals = rate >= 99.95 ? 0 : rate >= 9.995 ? 1 : rate >= 0.9995 ? 2 : 3;
    uint64_t scale = (uint64_t[]){1, 10, 100, 1000}[decimals];
    uint64_t digits = (uint64_t)(rate * (double)scale * 2 + 1) / 2;
    struct pf_word word;
    pf_format(word.text, sizeof word.text, "%" PRIu64 "%s%.*" PRIu64 "%s", digits / scale,
              decimals ? "." : "", decimals, digits % scale, units[unit]);
    return word;
}

struct pf_word pf_tally_name(const struct pf_report_tally *tally)
{
    struct pf_word word = {"uncounted"};
    if (tally->omp_thread >= 0)
        pf_format(word.text, sizeof word.text, "%d", tally->omp_thread);
    else if (tally->tid)
        pf_format(word.text, sizeof word.text, "tid %d", tally->tid);
    else if (tally->threads)
        pf_format(word.text, sizeof word.text, "%u other%s", tally->threads, tally->threads > 1 ? "s" : "");
    return word;
}
