#include "base/memory_use.h"

static void append(struct pf_timeline *timeline, struct pf_moment moment)
{
    struct pf_moment *last = timeline->count ? &timeline->of[timeline->count - 1] : NULL;
    if (!last || last->ms / timeline->step_ms != moment.ms / timeline->step_ms)
        timeline->of[timeline->count++] = moment;
    else if (moment.anonymous_bytes >= last->anonymous_bytes)
        *last = moment;
}

void pf_timeline_add(struct pf_timeline *timeline, struct pf_moment moment)
{
    timeline->step_ms = pf_max(timeline->step_ms, 1);
    while (timeline->count == PF_MAX_MOMENTS) {
        timeline->step_ms *= 2;
        timeline->count = 0;
        for (size_t i = 0; i < PF_MAX_MOMENTS; i++)
            append(timeline, timeline->of[i]);
    }
    append(timeline, moment);
}
