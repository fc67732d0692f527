/* The search, on seeded synthetic timings. */
#include "cli/tune/search.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 1000, STAGE_SIZE = 3 };

enum noise { NORMAL, SPIKES, DRIFT, SLOW_MOODS, COARSE_CLOCK, NOISE_COUNT };

/* Each stage tries three changes. A setting takes the time of its leader, times the effect of its change. */
static struct world {
    double effects[PF_SEARCH_STAGES][STAGE_SIZE]; /* 0 stands for 1 */
    enum noise noise;
    double spread;
    enum pf_run_result fates[PF_SEARCH_MAX_SETTINGS];
    size_t stop_after; /* runs, or 0 */
    unsigned short seed[3];

    size_t count, runs;
    double times[PF_SEARCH_MAX_SETTINGS], mood;
} world;

static struct pf_search search;

static size_t add_candidates(void *context, size_t stage, size_t leader)
{
    (void)context;
    for (size_t i = 0; i < STAGE_SIZE; i++)
        world.times[world.count++] =
            world.times[leader] * (world.effects[stage][i] > 0 ? world.effects[stage][i] : 1);
    return STAGE_SIZE;
}

static double gaussian(void)
{
    double radius = sqrt(-2 * log(1 - erand48(world.seed)));
    return radius * cos(2 * M_PI * erand48(world.seed));
}

static double disturb(double time)
{
    time *= exp(world.spread * gaussian());
    if (world.noise == SPIKES && erand48(world.seed) < 0.1)
        return time * (1 + erand48(world.seed));
    if (world.noise == DRIFT)
        return time * pow(0.99, (double)world.runs);
    if (world.noise == SLOW_MOODS)
        return time * exp(world.mood = 0.9 * world.mood + world.spread * gaussian());
    return world.noise == COARSE_CLOCK ? round(10 * time + 0.5) / 10 : time;
}

static enum pf_run_result measure(void *context, size_t setting, struct pf_run *out)
{
    (void)context;
    if (++world.runs == world.stop_after)
        return PF_RUN_STOP;
    out->seconds = disturb(world.times[setting]);
    out->values[PF_SEARCH_FIGURE] = search.higher_is_better ? 1 / out->seconds : out->seconds;
    return world.fates[setting];
}

static void run(const struct world *given, unsigned short trial, size_t rounds, double budget)
{
    world = *given;
    world.seed[1] = trial;
    world.seed[2] = (unsigned short)(trial * 40503U);
    world.times[world.count++] = 1;
    pf_experiment_free(&search.experiment);
    memset(&search, 0, sizeof search);
    search.higher_is_better = trial % 2;
    search.rounds = rounds;
    search.experiment.budget = budget;
    search.experiment.seed[2] = trial;
    search.add_candidates = add_candidates;
    search.experiment.measure = measure;
    pf_search_run(&search);
}

TEST(quantiles_are_those_of_the_tables)
{
    static const double rows[][3] = {{0.025, 1, 12.706}, {0.025, 2, 4.303}, {0.025, 5, 2.571},
                                     {0.005, 4, 4.604},  {0.1, 3, 1.638},   {0.025, 120, 1.980}};
    for (size_t i = 0; i < PF_COUNT(rows); i++)
        assert_float_equal(pf_student_quantile(rows[i][0], (size_t)rows[i][1]), rows[i][2], 0.001);
}

TEST(a_gain_counts_only_the_rounds_that_both_ran)
{
    struct pf_gain gain = pf_gain_of((double[]){log(2), NAN, log(8), NAN}, 4);
    assert_int_equal(gain.rounds, 2);
    assert_float_equal(exp(gain.mean), 4, 1e-6);
    assert_float_equal(pf_gain_half_width(gain, 0.025), 12.706 * log(2), 0.001);
}

TEST(equal_settings_get_a_false_winner_in_at_most_5_percent)
{
    static const struct {
        size_t rounds;
        double budget;
    } efforts[] = {{7, 1e6}, {1, 1e6}, {7, 40}};
    for (size_t effort = 0; effort < PF_COUNT(efforts); effort++) {
        for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
            int winners = 0, unconfirmed = 0;
            for (int trial = 0; trial < TRIALS; trial++) {
                run(&(struct world){.noise = noise, .spread = 0.05}, trial, efforts[effort].rounds,
                    efforts[effort].budget);
                winners += search.significant;
                unconfirmed += search.outcome == PF_OUTCOME_UNCONFIRMED;
            }
            print_message("effort %zu, noise %d: %d false winners and %d unconfirmed in %d\n", effort, noise,
                          winners, unconfirmed, TRIALS);
            assert_in_range(winners, 0, TRIALS / 20);
            assert_in_range(unconfirmed, 0, TRIALS / 100);
        }
    }
}

TEST(where_all_beat_plain_alike_none_is_named_over_the_default)
{
    int others = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        run(&(struct world){.effects = {{0.5, 0.5, 0.5}}, .spread = 0.05}, trial, 7, 1e6);
        assert_int_equal(search.outcome, PF_OUTCOME_FASTER);
        others += search.best != PF_SEARCH_DEFAULT;
    }
    assert_in_range(others, 0, TRIALS / 20);
}

TEST(a_real_winner_is_found_and_its_interval_holds_the_truth)
{
    for (enum noise noise = NORMAL; noise <= DRIFT; noise++) {
        int found = 0, covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            run(&(struct world){.effects = {[2] = {1, 0.9, 1}}, .noise = noise, .spread = 0.03}, trial, 7,
                1e6);
            found += search.outcome == PF_OUTCOME_FASTER && world.times[search.best] < 1;
            struct pf_gain gain = pf_search_gain(&search, search.best, PF_SEARCH_PLAIN);
            covered +=
                fabs(gain.mean + log(world.times[search.best])) <= pf_gain_half_width(gain, PF_INTERVAL_RISK);
        }
        print_message("noise %d: found a gain of 11%% in %d of %d; %d intervals held it\n", noise, found,
                      TRIALS, covered);
        assert_in_range(found, noise == SPIKES ? 0.7 * TRIALS : 0.9 * TRIALS, TRIALS);
        assert_in_range(covered, 0.9 * TRIALS, TRIALS);
    }
}

TEST(the_gains_of_several_stages_add_up_and_losers_leave_early)
{
    run(&(struct world){.effects = {{0.8, 3, 0.6}, {1.1, 1.1, 1.1}, {1.1, 0.8, 1.1}, {2, 2, 2}},
                        .spread = 0.01},
        0, 7, 1e6);
    assert_int_equal(search.best, 8);
    assert_float_equal(exp(pf_search_gain(&search, search.best, PF_SEARCH_PLAIN).mean), 1 / 0.48, 0.05);
    assert_true(search.dropped[2]);
    assert_int_equal(search.experiment.variants[2].runs, 2);
    assert_int_equal(search.experiment.variants[4].runs, 3);
}

TEST(a_harmful_default_is_avoided_even_where_nothing_beats_plain)
{
    run(&(struct world){.effects = {{5, 1, 5}}}, 0, 7, 1e6);
    assert_int_equal(search.best, 2);
    assert_true(search.significant);
    assert_int_equal(search.outcome, PF_OUTCOME_AVOIDS_LOSS);
    run(&(struct world){.effects = {{1.2, 1.2, 1.2}}}, 0, 7, 1e6);
    assert_false(search.significant);
    assert_int_equal(search.outcome, PF_OUTCOME_PLAIN);
    assert_int_equal(search.recommended, PF_SEARCH_PLAIN);
}

TEST(a_setting_that_fell_back_or_broke_never_wins)
{
    run(&(struct world){.effects = {{0.1, 1, 0.2}}, .fates = {[1] = PF_RUN_FELL_BACK, [3] = PF_RUN_FAILED}},
        0, 7, 1e6);
    assert_int_equal(search.best, 2);
    assert_int_equal(search.outcome, PF_OUTCOME_NOISE);
    run(&(struct world){.fates = {[1] = PF_RUN_FAILED}}, 0, 7, 1e6);
    assert_int_equal(search.outcome, PF_OUTCOME_AVOIDS_LOSS);
    run(&(struct world){.fates = {0, PF_RUN_FELL_BACK, PF_RUN_FAILED, PF_RUN_FELL_BACK}}, 0, 7, 1e6);
    assert_int_equal(search.best, PF_SEARCH_PLAIN);
    assert_int_equal(world.runs, 5);
}

TEST(any_budget_is_kept_and_a_small_one_still_confirms)
{
    for (int budget = 1; budget < 200; budget++) {
        run(&(struct world){.effects = {{1, 1, 0.5}}}, 0, 7, budget);
        assert_true(search.experiment.spent <= budget);
        assert_true(budget < 12 || (search.significant && search.best == 3));
        assert_true(budget > 10 || (search.short_of_time && !search.significant));
    }
}

TEST(a_stop_at_any_moment_keeps_the_runs_and_claims_nothing_early)
{
    for (size_t runs = 1; runs < 100; runs++) {
        run(&(struct world){.effects = {{1, 1, 0.5}}, .stop_after = runs}, 0, 7, 1e6);
        size_t kept = 0;
        for (size_t i = 0; i < search.count; i++)
            kept += search.experiment.variants[i].runs;
        assert_int_equal(kept, world.runs - search.experiment.stopped);
        assert_true(runs < 6 || search.best == 3);
        assert_true(!search.significant || search.experiment.round - search.stage_start >= 3);
    }
}

TEST(the_most_rounds_fit)
{
    run(&(struct world){.effects = {{0.98, 0.98, 0.98}}, .spread = 0.5}, 0, PF_SEARCH_MAX_STAGE_ROUNDS, 1e9);
    assert_in_range(search.experiment.round, PF_SEARCH_MAX_STAGE_ROUNDS, PF_MAX_ROUNDS);
}

TEST(a_verdict_is_level_only_within_the_margin_and_else_by_the_side_of_the_interval)
{
    static const struct {
        double logs[3];
        enum pf_verdict verdict;
    } rows[] = {{{0.001, 0.002, 0.003}, PF_LEVEL},  {{0.3, 0.31, 0.32}, PF_FASTER},
                {{-0.3, -0.31, -0.32}, PF_SLOWER},  {{-0.1, 0, 0.1}, PF_UNDECIDED},
                {{-1.2, -0.56, 0.1}, PF_UNDECIDED}, {{0, NAN, NAN}, PF_UNDECIDED}};
    for (size_t i = 0; i < PF_COUNT(rows); i++) {
        double logs[3];
        memcpy(logs, rows[i].logs, sizeof logs);
        assert_int_equal(pf_verdict_of(pf_gain_of(logs, 3), PF_LEVEL_MARGIN, PF_INTERVAL_RISK),
                         rows[i].verdict);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_those_of_the_tables),
        cmocka_unit_test(a_gain_counts_only_the_rounds_that_both_ran),
        cmocka_unit_test(equal_settings_get_a_false_winner_in_at_most_5_percent),
        cmocka_unit_test(where_all_beat_plain_alike_none_is_named_over_the_default),
        cmocka_unit_test(a_real_winner_is_found_and_its_interval_holds_the_truth),
        cmocka_unit_test(the_gains_of_several_stages_add_up_and_losers_leave_early),
        cmocka_unit_test(a_harmful_default_is_avoided_even_where_nothing_beats_plain),
        cmocka_unit_test(a_setting_that_fell_back_or_broke_never_wins),
        cmocka_unit_test(any_budget_is_kept_and_a_small_one_still_confirms),
        cmocka_unit_test(a_stop_at_any_moment_keeps_the_runs_and_claims_nothing_early),
        cmocka_unit_test(the_most_rounds_fit),
        cmocka_unit_test(a_verdict_is_level_only_within_the_margin_and_else_by_the_side_of_the_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
