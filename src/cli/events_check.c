#include "cli/events_check.h"

#include "config/rank.h"
#include "counters/reason.h"

#include <string.h>
#include <unistd.h>

static _Noreturn void refuse_name(struct pf_slice name, const struct pf_papi_result *papi, size_t event)
{
    char meant[PF_EXTRA_NAME_MAX], reason[PF_EVENT_REASON_MAX];
    struct pf_text text = PF_TEXT(meant), reason_text = PF_TEXT(reason);
    pf_papi_guess(name, &text);
    if (memmem(name.data, name.length, ":::", 3))
        pf_die("--events %.*s: only events of the CPU can be counted by thread, not those of PAPI's other "
               "components. "
               "papi_native_avail lists them first.",
               PF_SLICE_ARGS(name));
    if (text.length)
        pf_die("--events %.*s: PAPI knows no such event. Did you mean %s?", PF_SLICE_ARGS(name), meant);
    /* The name is wrong whether or not this user may count. */
    pf_counters_explain(&(struct pf_perf_access){0}, papi, event, &reason_text);
    pf_die("--events %.*s: %s.", PF_SLICE_ARGS(name), reason);
}

void pf_check_events(const struct pf_config *config)
{
    static struct pf_papi_result papi;
    if (!config->events[0] || config->counters == PF_COUNTERS_OFF)
        return;
    pf_papi_choose(0, config->events, &papi);
    char lost[PF_CONFIG_PATH_MAX], reason[PF_EVENT_REASON_MAX];
    struct pf_text lost_text = PF_TEXT(lost), reason_text = PF_TEXT(reason);
    struct pf_perf_access access;
    pf_perf_access_probe(&access);
    size_t event = 0;
    for (struct pf_slice rest = pf_slice_of(config->events), name; pf_slice_split(&rest, ",", &name);
         event++) {
        if (papi.events[event].missing == PF_MISSING_NAME)
            refuse_name(name, &papi, event);
        if (papi.events[event].term_count)
            continue;
        if (!lost_text.length)
            pf_counters_explain(&access, &papi, event, &reason_text);
        pf_text_add(&lost_text, "%s%.*s", lost_text.length ? ", " : "", PF_SLICE_ARGS(name));
    }
    /* The ranks of a job have the same settings, so one speaks for all. */
    struct pf_rank rank;
    pf_rank_read(environ, &rank);
    if (lost_text.length && (rank.rank <= 0 || config->strict))
        pf_note(PF_NOTE_FALLBACK, "events", "%s cannot be counted: %s.", lost, reason);
}
