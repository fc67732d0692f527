#include "numa/sleep.h"

static double local_part(struct pf_locality locality)
{
    return locality.all ? (double)locality.local / (double)locality.all : 1;
}

static bool is_well_placed(struct pf_locality locality)
{
    return local_part(locality) >= 0.95;
}

/* While many references are remote, more samples may still reveal an owner for each cell. A rarely sampled
 * array barely affects overall locality, so undecided cells need the most. */
static size_t samples_needed(const struct pf_sleep *sleep, const struct pf_round *round)
{
    enum { SAMPLES = 300, POORLY_PLACED = 1000, UNDECIDED = 4000, PER_CELL = 32 };
    if (!round->undecided && is_well_placed(sleep->seen))
        return SAMPLES;
    return pf_max(round->undecided ? UNDECIDED : POORLY_PLACED, PER_CELL * round->cells);
}

/* A program that gives hardly any samples is not worth sampling. */
static bool is_stable(const struct pf_sleep *sleep, const struct pf_round *round)
{
    enum { ROUNDS = 3, IDLE_ROUNDS = 40 };
    return (sleep->rounds >= ROUNDS && sleep->visits >= round->cells &&
            sleep->seen.all >= samples_needed(sleep, round)) ||
           (sleep->rounds >= IDLE_ROUNDS && sleep->seen.all < sleep->rounds);
}

/* Whether locality has dropped by more than five percentage points and three standard deviations. */
static bool has_worsened(const struct pf_sleep *sleep)
{
    double now = local_part(sleep->seen), loss = local_part(sleep->at_sleep) - now;
    return loss > 0.05 && loss * loss * (double)sleep->seen.all > 9 * now * (1 - now);
}

static void enter(struct pf_sleep *sleep, enum pf_sleep_state state)
{
    *sleep = (struct pf_sleep){
        .state = state, .at_sleep = sleep->at_sleep, .checks = state == PF_AWAKE ? 0 : sleep->checks};
}

bool pf_sleep_update(struct pf_sleep *sleep, const struct pf_round *round)
{
    enum {
        FIRST_SLEEP_ROUNDS = 2,
        DOUBLINGS = 4,
        CHECK_SAMPLES = 100,
        CHECK_ROUNDS = 4,
        CHECKS_PER_RETRY = 16
    };
    sleep->rounds++;
    sleep->visits += round->visits;
    pf_locality_add(&sleep->seen, round->seen);
    if (round->changed) {
        enter(sleep, PF_AWAKE);
    } else if (sleep->state == PF_AWAKE && is_stable(sleep, round)) {
        sleep->at_sleep = sleep->seen;
        enter(sleep, PF_ASLEEP);
    } else if (sleep->state == PF_ASLEEP && sleep->rounds >= (unsigned)FIRST_SLEEP_ROUNDS
                                                                 << pf_min(sleep->checks, DOUBLINGS)) {
        enter(sleep, PF_CHECKING);
    } else if (sleep->state == PF_CHECKING &&
               (sleep->seen.all >= CHECK_SAMPLES || sleep->rounds >= CHECK_ROUNDS)) {
        /* Shared data and misplaced data both show as poor locality, so a poor placement is re-examined
         * periodically. */
        bool retry = ++sleep->checks % CHECKS_PER_RETRY == 0 && !is_well_placed(sleep->seen);
        bool wakes = retry || has_worsened(sleep);
        enter(sleep, wakes ? PF_AWAKE : PF_ASLEEP);
        return wakes;
    }
    return false;
}
