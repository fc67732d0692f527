/* Uses PAPI to map the standard and the user's events to this CPU's native events, and tests them. */
#pragma once

#include "base/parse.h"
#include "base/text.h"
#include "counters/derived_event.h"

enum pf_papi_state { PF_PAPI_READY, PF_PAPI_MISSING, PF_PAPI_FAILED, PF_PAPI_OFF, PF_PAPI_SKIPPED };

struct pf_papi_result {
    enum pf_papi_state state;
    char detail[96]; /* PAPI's own message, when it failed or its CPU component is disabled */
    struct pf_derived_event events[PF_MAX_EVENTS];
};

/* Loads a private copy of PAPI, and leaves no event open. Call it once. It defines the first `standard`
 * events, and then one for each name in the list `extra`. `out` must be zeroed. On a CPU that PAPI does not
 * know, the state is PF_PAPI_OFF, and the kernel's generic events are still defined. */
void pf_papi_choose(size_t standard, const char *extra, struct pf_papi_result *out);

/* After pf_papi_choose: appends the event name closest to a mistyped one, if any is close. */
void pf_papi_guess(struct pf_slice typed, struct pf_text *out);

/* Frees the 4 MiB that PAPI and its tables take. The events already defined stay valid. */
void pf_papi_unload(void);

/* Whether some PAPI can be loaded, even where nothing may be counted. */
bool pf_papi_loads(void);
