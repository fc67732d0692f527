#include "numa/iterations.h"

bool pf_iterations_round_is_due(struct pf_iterations *iterations, const void *region, uint64_t now_ms,
                                uint64_t period_ms)
{
    uint64_t elapsed = now_ms - iterations->last_ms;
    if (!iterations->anchor) {
        *iterations = (struct pf_iterations){region, now_ms, 2 * period_ms};
        return false;
    }
    if (elapsed < (region == iterations->anchor ? period_ms : pf_max(iterations->timeout_ms, period_ms)))
        return false;
    /* The anchor may have timed out only because iterations are long, so the timeout doubles. */
    *iterations = (struct pf_iterations){region, now_ms, 2 * elapsed};
    return true;
}
