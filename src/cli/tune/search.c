#include "cli/tune/search.h"

#include <math.h>

enum { FEWEST_FRESH_ROUNDS = 3, USUAL_FRESH_ROUNDS = 6 };

_Static_assert(1 + (PF_SEARCH_STAGES + 3) * PF_SEARCH_MAX_STAGE_ROUNDS <= PF_MAX_ROUNDS,
               "every round counts");

/* Every lineup here starts with the plain program. The settings follow, the simplest first. */

static const struct pf_variant *variant_of(const struct pf_search *search, size_t setting)
{
    return &search->experiment.variants[setting];
}

static bool works(const struct pf_search *search, size_t setting)
{
    return variant_of(search, setting)->result == PF_RUN_MEASURED;
}

static struct pf_gain stage_gain(const struct pf_search *search, size_t setting, size_t other)
{
    struct pf_series series = {&search->experiment, setting, PF_SEARCH_FIGURE, search->stage_start};
    return pf_series_gain(series, other, search->higher_is_better);
}

static bool is_win(struct pf_gain gain, double risk)
{
    return gain.mean >= PF_SEARCH_MARGIN && pf_verdict_of(gain, PF_SEARCH_MARGIN, risk) == PF_FASTER;
}

static struct pf_lineup working_leaders(const struct pf_search *search)
{
    struct pf_lineup lineup = pf_lineup_of(1);
    for (size_t i = 0; i < search->leader_count; i++)
        if (works(search, search->leaders[i]))
            lineup.of[lineup.count++] = (unsigned short)search->leaders[i];
    return lineup;
}

static size_t leader_of(const struct pf_search *search)
{
    struct pf_lineup leaders = working_leaders(search);
    return leaders.of[leaders.count - 1];
}

/* The setting with the best mean in this race, which has at least one. */
static size_t front_runner(const struct pf_search *search, const struct pf_lineup *lineup)
{
    size_t front = lineup->of[1];
    for (size_t i = 2; i < lineup->count; i++)
        if (stage_gain(search, lineup->of[i], front).mean > 0)
            front = lineup->of[i];
    return front;
}

static bool is_far_behind(struct pf_gain lead)
{
    return lead.rounds < 3 ? lead.rounds == 2 && lead.least > log(1.5) : is_win(lead, PF_INTERVAL_RISK);
}

static bool is_hopeless(struct pf_gain gain)
{
    return gain.rounds >= 3 && pf_gain_interval(gain).high < PF_SEARCH_MARGIN;
}

/* Drops each setting that is clearly behind the front runner, or cannot gain on the simplest that stays. */
static void drop_losers(struct pf_search *search, struct pf_lineup *lineup)
{
    size_t front = front_runner(search, lineup), kept = 1;
    for (size_t i = 1; i < lineup->count; i++) {
        size_t setting = lineup->of[i];
        search->dropped[setting] = is_far_behind(stage_gain(search, front, setting)) ||
                                   (kept > 1 && is_hopeless(stage_gain(search, setting, lineup->of[1])));
        if (!search->dropped[setting])
            lineup->of[kept++] = lineup->of[i];
    }
    lineup->count = kept;
}

static void add_leader(struct pf_search *search, size_t setting)
{
    if (!search->leader_count || search->leaders[search->leader_count - 1] != setting)
        search->leaders[search->leader_count++] = setting;
}

/* The simplest that is not probably behind. Fresh rounds will test it, so the bar is low. */
static void choose_leader(struct pf_search *search, const struct pf_lineup *lineup)
{
    if (search->stage == 0 && works(search, PF_SEARCH_DEFAULT) && variant_of(search, PF_SEARCH_DEFAULT)->runs)
        add_leader(search, PF_SEARCH_DEFAULT);
    for (size_t i = 1; i < lineup->count; i++) {
        struct pf_gain lead = stage_gain(search, front_runner(search, lineup), lineup->of[i]);
        bool behind = lead.rounds < 3 ? lead.mean > 2 * PF_SEARCH_MARGIN : is_win(lead, 0.1);
        if (!behind && variant_of(search, lineup->of[i])->runs) {
            add_leader(search, lineup->of[i]);
            return;
        }
    }
}

/* The seconds that are left beyond those of `rounds` fresh rounds, with one more leader than there is now. */
static double time_to_spare(const struct pf_search *search, size_t rounds)
{
    const struct pf_experiment *experiment = &search->experiment;
    struct pf_lineup leaders = working_leaders(search);
    double cost = pf_round_cost(experiment, &leaders) + pf_run_cost(experiment, leader_of(search));
    return experiment->budget - experiment->spent - (double)rounds * cost;
}

/* Returns false if nothing more may run. */
static bool race(struct pf_search *search)
{
    struct pf_experiment *experiment = &search->experiment;
    struct pf_lineup lineup = pf_lineup_of(1);
    size_t leader = experiment->typical = leader_of(search);
    if (leader != PF_SEARCH_PLAIN)
        lineup.of[lineup.count++] = (unsigned short)leader;
    size_t added = search->add_candidates(experiment->context, search->stage, leader);
    for (size_t i = 0; i < added; i++)
        lineup.of[lineup.count++] = (unsigned short)search->count++;
    if (!added || (search->stage &&
                   pf_round_cost(experiment, &lineup) > time_to_spare(search, FEWEST_FRESH_ROUNDS + 1)))
        return true;
    /* Half is left for the stages to come. */
    double deadline = experiment->spent + time_to_spare(search, USUAL_FRESH_ROUNDS) / 2;
    search->stage_start = experiment->round;
    size_t end = experiment->round + search->rounds;
    /* The first round is in order, so that what is measured before an interruption can be compared. */
    bool goes_on = pf_experiment_round(experiment, &lineup, false);
    while (goes_on && lineup.count > 2 && experiment->round < end &&
           experiment->spent + pf_round_cost(experiment, &lineup) <= deadline) {
        goes_on = pf_experiment_round(experiment, &lineup, true);
        if (lineup.count > 1 && experiment->round < end)
            drop_losers(search, &lineup);
    }
    choose_leader(search, &lineup);
    return goes_on;
}

struct decision {
    size_t best;
    struct pf_gain over_plain;
    double risk;  /* of each test */
    bool is_firm; /* no test is undecided */
};

/* A leader must beat the best of the simpler ones. Each makes one test that can name a winner, so they share
 * the risk. `leaders` has at least one setting. */
static struct decision compare_leaders(const struct pf_search *search, const struct pf_lineup *leaders,
                                       double risk)
{
    struct decision decision = {leaders->of[1], .risk = risk / (double)(leaders->count - 1), .is_firm = true};
    for (size_t i = 2; i < leaders->count; i++) {
        struct pf_gain gain = stage_gain(search, leaders->of[i], decision.best);
        decision.is_firm &= pf_verdict_of(gain, PF_SEARCH_MARGIN, decision.risk) != PF_UNDECIDED;
        if (is_win(gain, decision.risk))
            decision.best = leaders->of[i];
    }
    decision.over_plain = stage_gain(search, decision.best, PF_SEARCH_PLAIN);
    decision.is_firm &= pf_verdict_of(decision.over_plain, PF_SEARCH_MARGIN, decision.risk) != PF_UNDECIDED;
    return decision;
}

static bool is_decided(const void *search, double risk)
{
    struct pf_lineup leaders = working_leaders(search);
    return compare_leaders(search, &leaders, risk).is_firm;
}

static void confirm(struct pf_search *search)
{
    struct pf_experiment *experiment = &search->experiment;
    struct pf_lineup leaders = working_leaders(search);
    double left = experiment->budget - experiment->spent;
    size_t affordable = (size_t)fmin(PF_MAX_ROUNDS, fmax(0, left / pf_round_cost(experiment, &leaders)));
    search->stage_rounds = pf_min(affordable, pf_max(USUAL_FRESH_ROUNDS, 3 * search->rounds));
    pf_experiment_repeat(
        experiment, &leaders,
        &(struct pf_stopping_rule){USUAL_FRESH_ROUNDS, search->stage_rounds, left, is_decided, search});
}

static void decide(struct pf_search *search)
{
    struct pf_lineup leaders = working_leaders(search);
    bool confirmed = leaders.count > 1;
    for (size_t i = 1; i < leaders.count; i++)
        confirmed &= stage_gain(search, leaders.of[i], PF_SEARCH_PLAIN).rounds >= FEWEST_FRESH_ROUNDS;
    if (!confirmed) {
        search->best = leader_of(search);
        if (pf_search_gain(search, search->best, PF_SEARCH_PLAIN).least > 0)
            search->recommended = search->best;
        return;
    }
    for (size_t i = 0; i < leaders.count; i++)
        search->confirmed[leaders.of[i]] = true;
    struct decision decision = compare_leaders(search, &leaders, PF_INTERVAL_RISK);
    bool beats_plain = is_win(decision.over_plain, decision.risk);
    search->best = decision.best;
    search->significant = beats_plain || search->best != leaders.of[1] ||
                          variant_of(search, PF_SEARCH_DEFAULT)->result == PF_RUN_FAILED;
    if (beats_plain)
        search->outcome = PF_OUTCOME_FASTER;
    else if (is_win(stage_gain(search, PF_SEARCH_PLAIN, search->best), decision.risk))
        search->outcome = PF_OUTCOME_PLAIN;
    else
        search->outcome = search->significant ? PF_OUTCOME_AVOIDS_LOSS : PF_OUTCOME_NOISE;
    enum pf_verdict verdict = pf_verdict_of(decision.over_plain, PF_SEARCH_MARGIN, decision.risk);
    if (verdict == PF_FASTER || verdict == PF_LEVEL)
        search->recommended = search->best;
}

void pf_search_run(struct pf_search *search)
{
    struct pf_experiment *experiment = &search->experiment;
    search->count = 1;
    search->stage_rounds = search->rounds;
    /* The first run warms the caches, so it gets a round of its own, unless runs are long. */
    bool goes_on = pf_experiment_run(experiment, PF_SEARCH_PLAIN);
    experiment->round += !goes_on || 30 * experiment->spent < experiment->budget;
    for (; goes_on && search->stage < PF_SEARCH_STAGES; search->stage++)
        if (search->stage == 0 || leader_of(search) != PF_SEARCH_PLAIN)
            goes_on = race(search);
    search->stage = PF_SEARCH_STAGES;
    search->stage_start = experiment->round;
    if (goes_on)
        confirm(search);
    decide(search);
    search->short_of_time = search->outcome == PF_OUTCOME_UNCONFIRMED && search->best != PF_SEARCH_PLAIN;
    for (size_t i = 0; i < search->count; i++)
        search->short_of_time |= works(search, i) && !variant_of(search, i)->runs;
    search->short_of_time &= !experiment->stopped;
}

struct pf_series pf_search_series(const struct pf_search *search, size_t setting, size_t value)
{
    return (struct pf_series){&search->experiment, setting, value,
                              search->confirmed[setting] ? search->stage_start : 0};
}

struct pf_gain pf_search_gain(const struct pf_search *search, size_t setting, size_t other)
{
    return pf_series_gain(pf_search_series(search, setting, PF_SEARCH_FIGURE), other,
                          search->higher_is_better);
}
