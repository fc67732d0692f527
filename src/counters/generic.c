#include "counters/generic.h"

#include "base/text.h"
#include "counters/perf_counter.h"

#include <string.h>

#define MISSES(cache, operation)                                                                             \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                                 \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* A standard event is the sum of those of its rows that open. The names are PAPI's. */
static const struct generic {
    enum pf_event event;
    unsigned type, config;
    const char *name;
} generics[] = {
    {PF_EVENT_DTLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(DTLB, READ), "perf::DTLB-LOAD-MISSES"},
    {PF_EVENT_DTLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(DTLB, WRITE), "perf::DTLB-STORE-MISSES"},
    {PF_EVENT_ITLB_MISSES, PERF_TYPE_HW_CACHE, MISSES(ITLB, READ), "perf::ITLB-LOAD-MISSES"},
    {PF_EVENT_PAGE_FAULTS, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "perf::PAGE-FAULTS"},
    {PF_EVENT_L1D_MISSES, PERF_TYPE_HW_CACHE, MISSES(L1D, READ), "perf::L1-DCACHE-LOAD-MISSES"},
    {PF_EVENT_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "perf::CYCLES"},
    {PF_EVENT_INSTRUCTIONS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "perf::INSTRUCTIONS"},
};

void pf_generic_choose(size_t count, struct pf_derived_event *out)
{
    for (const struct generic *row = generics; row < generics + PF_COUNT(generics); row++) {
        if (row->event >= count || pf_perf_counter_probe(row->type, row->config) != 0)
            continue;
        struct pf_derived_event *derived = &out[row->event];
        size_t term = derived->term_count++, length = strlen(derived->name);
        derived->terms[term] = pf_perf_generic_event(row->type, row->config);
        derived->weights[term] = 1;
        pf_format(derived->name + length, sizeof derived->name - length, "%s%s", term ? "+" : "", row->name);
        /* No test workload has run, so a hardware event that reads 0 is reported as unavailable. */
        derived->reads_zero = row->type != PERF_TYPE_SOFTWARE;
    }
}
