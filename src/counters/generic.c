#include "counters/generic.h"

#include "base/text.h"
#include "counters/perf_counter.h"

#include <string.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define MISSES(cache, operation)                                                                             \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                                 \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* A standard event is the sum of those of its rows that open. The names are PAPI's. On Arm the generic TLB
 * events count first-level misses, so the architecture's own replace them where the kernel lists those. */
static const struct generic {
    enum pf_event event;
    unsigned type, config;
    const char *name, *listed_as;
} generics[] = {
    {PF_EVENT_DTLB_MISSES, PERF_TYPE_RAW, 0x34, "DTLB_WALK", "dtlb_walk"},
    {PF_EVENT_ITLB_MISSES, PERF_TYPE_RAW, 0x35, "ITLB_WALK", "itlb_walk"},
    {PF_EVENT_DTLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(DTLB, READ), "perf::DTLB-LOAD-MISSES", NULL},
    {PF_EVENT_DTLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(DTLB, WRITE), "perf::DTLB-STORE-MISSES", NULL},
    {PF_EVENT_ITLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(ITLB, READ), "perf::ITLB-LOAD-MISSES", NULL},
    {PF_EVENT_PAGE_FAULTS, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "perf::PAGE-FAULTS", NULL},
    {PF_EVENT_L1D_MISSES, PERF_TYPE_HW_CACHE, MISSES(L1D, READ), "perf::L1-DCACHE-LOAD-MISSES", NULL},
    {PF_EVENT_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "perf::CYCLES", NULL},
    {PF_EVENT_INSTRUCTIONS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "perf::INSTRUCTIONS", NULL},
};

static bool lacks_event(const char *pmu, void *name)
{
    char text[64];
    if (strncmp(pmu, "armv", 4) == 0 &&
        pf_os_read(text, sizeof text, PMU_FOLDER "/%s/events/%s", pmu, *(const char **)name) > 0)
        *(const char **)name = NULL;
    return *(const char **)name;
}

static bool is_listed(const char *name)
{
    pf_os_each_entry(PMU_FOLDER, lacks_event, &name);
    return !name;
}

void pf_generic_choose(size_t count, struct pf_derived_event *out)
{
    bool is_settled[PF_EVENT_COUNT];
    for (size_t event = 0; event < PF_EVENT_COUNT; event++)
        is_settled[event] = event >= count || out[event].term_count;
    for (const struct generic *row = generics; row < generics + PF_COUNT(generics); row++) {
        if (is_settled[row->event] || (row->listed_as && !is_listed(row->listed_as)) ||
            pf_perf_counter_probe(row->type, row->config) != 0)
            continue;
        is_settled[row->event] = row->listed_as;
        struct pf_derived_event *derived = &out[row->event];
        size_t term = derived->term_count++, length = strlen(derived->name);
        derived->terms[term] = pf_perf_generic_event(row->type, row->config);
        derived->weights[term] = 1;
        pf_format(derived->name + length, sizeof derived->name - length, "%s%s", term ? "+" : "", row->name);
        /* No test workload has run, so a hardware event that reads 0 is reported as unavailable. */
        derived->reads_zero = row->type != PERF_TYPE_SOFTWARE;
    }
}
