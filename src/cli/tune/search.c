#include "cli/tune/search.h"

#include <math.h>
#include <stdlib.h>

/* A smaller gain is not worth a setting, however sure it is. */
#define LEAST_GAIN 0.01

enum { FEWEST_FRESH_ROUNDS = 3, USUAL_FRESH_ROUNDS = 6 };

_Static_assert((int)PF_SEARCH_MAX_ROUNDS <= (int)PF_GAIN_MAX_ROUNDS, "every round counts");

/* Those who run in a round besides the plain program, the simplest first. */
struct field {
    size_t count, of[PF_SEARCH_MAX_SETTINGS];
};

static bool is_fit(const struct pf_search *search, size_t setting)
{
    return search->entrants[setting].fate == PF_RUN_MEASURED;
}

static struct pf_gain gain_since(const struct pf_search *search, size_t round, size_t setting, size_t other)
{
    return pf_gain_of(search->entrants[setting].figures + round, search->entrants[other].figures + round,
                      search->round - round, search->higher_is_better);
}

static bool is_sure(struct pf_gain gain, double risk)
{
    return gain.mean >= LEAST_GAIN && gain.mean > pf_gain_margin(gain, risk);
}

static struct field fit_leaders(const struct pf_search *search)
{
    struct field field = {0};
    for (size_t i = 0; i < search->leader_count; i++)
        if (is_fit(search, search->leaders[i]))
            field.of[field.count++] = search->leaders[i];
    return field;
}

static size_t leader_of(const struct pf_search *search)
{
    struct field field = fit_leaders(search);
    return field.count ? field.of[field.count - 1] : PF_SEARCH_PLAIN;
}

/* The seconds that a run should take. One that has not run is taken to be like the leader. */
static double cost_of(const struct pf_search *search, size_t setting)
{
    const size_t models[] = {setting, leader_of(search), PF_SEARCH_PLAIN};
    for (size_t i = 0; i < PF_COUNT(models); i++)
        if (search->entrants[models[i]].runs)
            return search->entrants[models[i]].seconds / (double)search->entrants[models[i]].runs;
    return 0;
}

static double round_cost(const struct pf_search *search, const struct field *field)
{
    double cost = cost_of(search, PF_SEARCH_PLAIN);
    for (size_t i = 0; i < field->count; i++)
        cost += cost_of(search, field->of[i]);
    return cost;
}

/* Returns false if nothing more may run. */
static bool run_once(struct pf_search *search, size_t setting)
{
    struct pf_entrant *entrant = &search->entrants[setting];
    if (search->stopped || search->spent + cost_of(search, setting) > search->budget)
        return false;
    double figure = 0, seconds = 0;
    enum pf_run_result result = search->measure(search->context, setting, &figure, &seconds);
    search->spent += seconds;
    if (result == PF_RUN_MEASURED) {
        entrant->figures[search->round] = figure;
        entrant->seconds += seconds;
        entrant->runs++;
    } else if (result == PF_RUN_STOP || setting == PF_SEARCH_PLAIN) {
        search->stopped = true;
    } else {
        entrant->fate = result;
    }
    return !search->stopped;
}

/* The order is random, so that neither a drift nor a neighbour favours anyone. In a race's first round it is
 * as offered, so that what is measured before an interruption can be compared. */
static bool run_round(struct pf_search *search, struct field *field, bool shuffled)
{
    size_t order[PF_SEARCH_MAX_SETTINGS + 1] = {PF_SEARCH_PLAIN};
    for (size_t i = 1; i <= field->count; i++) {
        size_t place = shuffled ? (size_t)(erand48(search->seed) * (double)(i + 1)) : i;
        order[i] = order[place];
        order[place] = field->of[i - 1];
    }
    bool goes_on = true;
    for (size_t i = 0; i <= field->count && goes_on; i++)
        goes_on = search->entrants[order[i]].figures[search->round] != 0 || run_once(search, order[i]);
    search->round++;
    search->stage_round++;
    size_t kept = 0;
    for (size_t i = 0; i < field->count; i++)
        if (is_fit(search, field->of[i]))
            field->of[kept++] = field->of[i];
    field->count = kept;
    return goes_on;
}

/* The one with the best mean in this race. `field` is not empty. */
static size_t front_runner(const struct pf_search *search, const struct field *field, size_t first_round)
{
    size_t front = field->of[0];
    for (size_t i = 1; i < field->count; i++)
        if (gain_since(search, first_round, field->of[i], front).mean > 0)
            front = field->of[i];
    return front;
}

static bool is_far_behind(struct pf_gain lead)
{
    return lead.rounds < 3 ? lead.rounds == 2 && lead.least > log(1.5) : is_sure(lead, PF_SEARCH_RISK);
}

static bool is_hopeless(struct pf_gain gain)
{
    return gain.rounds >= 3 && gain.mean + pf_gain_margin(gain, PF_SEARCH_RISK) < LEAST_GAIN;
}

/* Out goes whoever is clearly behind the front runner, or cannot gain on the simplest one that stays. */
static void drop_losers(struct pf_search *search, struct field *field, size_t first_round)
{
    size_t front = front_runner(search, field, first_round), kept = 0;
    for (size_t i = 0; i < field->count; i++) {
        size_t setting = field->of[i];
        if (is_far_behind(gain_since(search, first_round, front, setting)) ||
            (kept && is_hopeless(gain_since(search, first_round, setting, field->of[0]))))
            search->entrants[setting].dropped = true;
        else
            field->of[kept++] = setting;
    }
    field->count = kept;
}

static void add_leader(struct pf_search *search, size_t setting)
{
    if (!search->leader_count || search->leaders[search->leader_count - 1] != setting)
        search->leaders[search->leader_count++] = setting;
}

/* The simplest that is not probably behind. Fresh rounds will test it, so the bar is low. */
static void choose_leader(struct pf_search *search, const struct field *field, size_t first_round)
{
    if (search->stage == 0 && is_fit(search, PF_SEARCH_DEFAULT) && search->entrants[PF_SEARCH_DEFAULT].runs)
        add_leader(search, PF_SEARCH_DEFAULT);
    for (size_t i = 0; i < field->count; i++) {
        struct pf_gain lead =
            gain_since(search, first_round, front_runner(search, field, first_round), field->of[i]);
        bool behind = lead.rounds < 3 ? lead.mean > 2 * LEAST_GAIN : is_sure(lead, 0.1);
        if (!behind && search->entrants[field->of[i]].runs) {
            add_leader(search, field->of[i]);
            return;
        }
    }
}

/* The seconds that are left beyond those of `rounds` fresh rounds, with one more leader than there is now. */
static double time_to_spare(const struct pf_search *search, size_t rounds)
{
    struct field leaders = fit_leaders(search);
    double cost = round_cost(search, &leaders) + cost_of(search, leader_of(search));
    return search->budget - search->spent - (double)rounds * cost;
}

/* Returns false if nothing more may run. */
static bool race(struct pf_search *search)
{
    struct field field = {0};
    size_t leader = leader_of(search), first_round = search->round;
    if (leader != PF_SEARCH_PLAIN)
        field.of[field.count++] = leader;
    size_t added = search->add_candidates(search->context, search->stage, leader);
    for (size_t i = 0; i < added; i++)
        field.of[field.count++] = search->count++;
    if (!added ||
        (search->stage && round_cost(search, &field) > time_to_spare(search, FEWEST_FRESH_ROUNDS + 1)))
        return true;
    /* Half is left for the stages to come. */
    double deadline = search->spent + time_to_spare(search, USUAL_FRESH_ROUNDS) / 2;
    search->stage_round = 0;
    search->stage_rounds = search->rounds;
    bool goes_on = run_round(search, &field, false);
    while (goes_on && field.count > 1 && search->stage_round < search->rounds &&
           search->spent + round_cost(search, &field) <= deadline) {
        goes_on = run_round(search, &field, true);
        if (field.count && search->stage_round < search->rounds)
            drop_losers(search, &field, first_round);
    }
    choose_leader(search, &field, first_round);
    return goes_on;
}

/* Enough for a gain like that of the races to stand five standard errors clear, as they will have flattered
 * it. */
static size_t rounds_to_show(struct pf_gain gain)
{
    double rounds = (double)gain.rounds * pow(5 * gain.error / gain.mean, 2);
    return gain.rounds > 1 && gain.mean >= LEAST_GAIN ? 3 + (size_t)fmin(rounds, PF_SEARCH_MAX_ROUNDS) : 0;
}

static size_t plan_fresh_rounds(const struct pf_search *search, const struct field *field)
{
    size_t wanted = USUAL_FRESH_ROUNDS;
    for (size_t i = 0; i < field->count; i++) {
        wanted = pf_max(wanted, rounds_to_show(gain_since(search, 0, field->of[i], PF_SEARCH_PLAIN)));
        if (i)
            wanted = pf_max(wanted, rounds_to_show(gain_since(search, 0, field->of[i], field->of[i - 1])));
    }
    double affordable = (search->budget - search->spent) / round_cost(search, field);
    return (size_t)fmax(
        0, fmin((double)pf_min(wanted, pf_max(USUAL_FRESH_ROUNDS, 3 * search->rounds)), affordable));
}

static void confirm(struct pf_search *search)
{
    struct field field = fit_leaders(search);
    search->stage_round = 0;
    search->stage_rounds = plan_fresh_rounds(search, &field);
    while (field.count && search->stage_round < search->stage_rounds && run_round(search, &field, true))
        continue;
}

/* Each leader makes one test that can name a winner, so they share the risk. */
static void decide(struct pf_search *search)
{
    struct field field = fit_leaders(search);
    size_t fresh = search->first_fresh_round;
    search->best = leader_of(search);
    for (size_t i = 0; i < field.count; i++)
        if (gain_since(search, fresh, field.of[i], PF_SEARCH_PLAIN).rounds < FEWEST_FRESH_ROUNDS)
            return;
    if (!field.count)
        return;
    double risk = PF_SEARCH_RISK / (double)field.count;
    size_t best = field.of[0];
    for (size_t i = 0; i < field.count; i++) {
        search->entrants[field.of[i]].confirmed = true;
        if (is_sure(gain_since(search, fresh, field.of[i], best), risk))
            best = field.of[i];
    }
    search->entrants[PF_SEARCH_PLAIN].confirmed = true;
    search->best = best;
    bool beats_plain = is_sure(gain_since(search, fresh, best, PF_SEARCH_PLAIN), risk);
    search->significant =
        beats_plain || best != field.of[0] || search->entrants[PF_SEARCH_DEFAULT].fate == PF_RUN_BROKE;
    if (beats_plain)
        search->verdict = PF_VERDICT_FASTER;
    else if (is_sure(gain_since(search, fresh, PF_SEARCH_PLAIN, best), risk))
        search->verdict = PF_VERDICT_PLAIN;
    else
        search->verdict = search->significant ? PF_VERDICT_AVOIDS_LOSS : PF_VERDICT_NOISE;
}

void pf_search_run(struct pf_search *search)
{
    search->count = 1;
    search->stage_rounds = search->rounds;
    /* The first run warms the caches, so it gets a round of its own, unless runs are dear. */
    bool goes_on = run_once(search, PF_SEARCH_PLAIN);
    search->round += !goes_on || 30 * search->spent < search->budget;
    for (; goes_on && search->stage < PF_SEARCH_STAGES; search->stage++)
        if (search->stage == 0 || leader_of(search) != PF_SEARCH_PLAIN)
            goes_on = race(search);
    search->stage = PF_SEARCH_STAGES;
    search->first_fresh_round = search->round;
    if (goes_on)
        confirm(search);
    decide(search);
    search->short_of_time = search->verdict == PF_VERDICT_UNCONFIRMED && search->best != PF_SEARCH_PLAIN;
    for (size_t i = 0; i < search->count; i++)
        search->short_of_time |= is_fit(search, i) && !search->entrants[i].runs;
    search->short_of_time &= !search->stopped;
}

size_t pf_search_first_round(const struct pf_search *search, size_t setting)
{
    return search->entrants[setting].confirmed ? search->first_fresh_round : 0;
}

struct pf_gain pf_search_gain_over(const struct pf_search *search, size_t setting, size_t other)
{
    return gain_since(search, pf_search_first_round(search, setting), setting, other);
}
