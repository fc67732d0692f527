/* PAPI's part: it knows which native events stand for each figure on this CPU, and tries them. */
#pragma once

#include "base/parse.h"
#include "base/text.h"
#include "counters/derived_event.h"

enum pf_papi_state { PF_PAPI_READY, PF_PAPI_MISSING, PF_PAPI_FAILED, PF_PAPI_OFF, PF_PAPI_SKIPPED };

struct pf_papi_result {
    enum pf_papi_state state;
    char detail[96]; /* PAPI's own words, when it failed or its CPU component is off */
    struct pf_derived_event events[PF_MAX_EVENTS];
};

/* Loads a private copy of PAPI, and leaves no event of it open. Call it once. It makes recipes for the first
 * `standard` events, and then for each name in the list `extra`. `out` starts as all zeroes. On a CPU that
 * PAPI does not know, the state is PF_PAPI_OFF, and the kernel's generic events still get recipes. */
void pf_papi_choose(size_t standard, const char *extra, struct pf_papi_result *out);

/* After that: adds the name that a mistyped one may mean, if there is one. */
void pf_papi_guess(struct pf_slice typed, struct pf_text *out);

/* Gives back the 4 MiB that PAPI and its tables take. The recipes stay good. */
void pf_papi_unload(void);

/* Whether some PAPI can be loaded, even where nothing may be counted. */
bool pf_papi_loads(void);
