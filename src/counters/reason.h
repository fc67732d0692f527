/* Why a machine cannot count TLB misses, and what fixes it. */
#pragma once

#include "base/text.h"
#include "counters/papi.h"

struct pf_perf_access {
    int software_error; /* of opening a software event: 0 or -errno */
    int hardware_error; /* of opening the CPU's cycle counter */
    uint64_t paranoid;  /* kernel.perf_event_paranoid; 0 if it is negative or unknown */
};

/* Finds out what perf_event_open allows this process. */
void pf_perf_access_probe(struct pf_perf_access *out);

/* Explains why `event` has no terms in `papi`. If software events do not open, `papi` is not used. */
void pf_counters_explain(const struct pf_perf_access *access, const struct pf_papi_result *papi, size_t event,
                         struct pf_text *out);
