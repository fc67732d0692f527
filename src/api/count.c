/* The process has one set of counters, which never stop. A count is the difference of two readings. */
#include "api/count.h"

#include "base/lock.h"
#include "counters/counters.h"
#include "job/job.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)PAGEFIT_DTLB_MISSES == PF_EVENT_DTLB_MISSES &&
                   (int)PAGEFIT_ITLB_MISSES == PF_EVENT_ITLB_MISSES &&
                   (int)PAGEFIT_PAGE_FAULTS == PF_EVENT_PAGE_FAULTS,
               "the public events index struct pf_counts");

struct pagefit_count {
    struct pf_counts first, last;
    unsigned forks; /* as of the start: a count that a child inherited has lost its counters */
    struct pf_lock stopping;
    atomic_bool stopped; /* `last` is written before it is set, and never after */
};

static const char inherited[] = "the count was started in the parent of this process";

int pf_api_count_start(struct pagefit_count **out)
{
    if (!out)
        return -EINVAL;
    *out = calloc(1, sizeof **out);
    if (!*out)
        return -ENOMEM;
    pf_runtime_handle_forks();
    pf_counters_start();
    (*out)->forks = pf_job()->forks;
    pf_counters_read(false, &(*out)->first);
    return 0;
}

static void read_now(const struct pagefit_count *count, struct pf_counts *out)
{
    if (count->forks == pf_job()->forks)
        pf_counters_read(false, out);
    else
        *out = (struct pf_counts){0};
}

int pf_api_count_stop(struct pagefit_count *count)
{
    if (!count)
        return -EINVAL;
    pf_lock(&count->stopping);
    if (!atomic_load(&count->stopped)) {
        read_now(count, &count->last);
        atomic_store(&count->stopped, true);
    }
    pf_unlock(&count->stopping);
    return 0;
}

int pf_api_count_get(const struct pagefit_count *count, int event, uint64_t *value)
{
    if (!count || !value || event < 0 || event >= PF_BASIC_EVENTS)
        return -EINVAL;
    struct pf_counts now;
    if (atomic_load(&count->stopped))
        now = count->last;
    else
        read_now(count, &now);
    const struct pf_count *first = &count->first.of[event], *last = &now.of[event];
    if (!first->available || !last->available || strcmp(first->event, last->event) != 0)
        return -ENOTSUP;
    /* An inferred figure can shrink. */
    *value = last->value > first->value ? last->value - first->value : 0;
    return 0;
}

const char *pf_api_count_unavailable(const struct pagefit_count *count)
{
    if (!count)
        return "";
    bool stopped = atomic_load(&count->stopped);
    if (count->forks != pf_job()->forks && !(stopped && count->last.of[PF_EVENT_PAGE_FAULTS].available))
        return inherited;
    return stopped && *count->last.unavailable ? count->last.unavailable : count->first.unavailable;
}

void pf_api_count_free(struct pagefit_count *count)
{
    free(count);
}
