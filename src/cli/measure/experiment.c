#include "cli/measure/experiment.h"

#include "base/log.h"
#include "cli/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pf_lineup pf_lineup_of(size_t count)
{
    struct pf_lineup lineup = {.count = count};
    for (size_t i = 0; i < count; i++)
        lineup.of[i] = (unsigned short)i;
    return lineup;
}

void pf_experiment_free(struct pf_experiment *experiment)
{
    for (size_t i = 0; i < PF_MAX_VARIANTS; i++)
        free(experiment->variants[i].by_round);
}

double pf_run_cost(const struct pf_experiment *experiment, size_t variant)
{
    const struct pf_variant *model =
        &experiment->variants[experiment->variants[variant].runs ? variant : experiment->typical];
    return model->seconds / (double)pf_max(model->runs, 1);
}

double pf_round_cost(const struct pf_experiment *experiment, const struct pf_lineup *lineup)
{
    double cost = 0;
    for (size_t i = 0; i < lineup->count; i++)
        cost += pf_run_cost(experiment, lineup->of[i]);
    return cost;
}

static const struct pf_run *run_in(const struct pf_variant *variant, size_t round)
{
    return round < variant->capacity && variant->by_round[round].made ? &variant->by_round[round] : NULL;
}

static void store(struct pf_variant *variant, size_t round, const struct pf_run *run)
{
    if (round >= variant->capacity) {
        size_t capacity = 2 * round + 8;
        variant->by_round = pf_need(reallocarray(variant->by_round, capacity, sizeof *run));
        memset(variant->by_round + variant->capacity, 0, (capacity - variant->capacity) * sizeof *run);
        variant->capacity = capacity;
    }
    variant->by_round[round] = *run;
    variant->seconds += run->seconds;
    variant->runs++;
}

bool pf_experiment_run(struct pf_experiment *experiment, size_t variant)
{
    if (run_in(&experiment->variants[variant], experiment->round))
        return true;
    if (experiment->stopped || experiment->spent + pf_run_cost(experiment, variant) > experiment->budget)
        return false;
    struct pf_run run = {.made = true};
    for (size_t i = 0; i < PF_RUN_VALUES; i++)
        run.values[i] = NAN;
    enum pf_run_result result = experiment->measure(experiment->context, variant, &run);
    experiment->spent += run.seconds;
    experiment->stopped = result == PF_RUN_STOP;
    if (result == PF_RUN_MEASURED)
        store(&experiment->variants[variant], experiment->round, &run);
    else if (!experiment->stopped)
        experiment->variants[variant].result = result;
    return !experiment->stopped;
}

bool pf_experiment_round(struct pf_experiment *experiment, struct pf_lineup *lineup, bool shuffled)
{
    struct pf_lineup order = *lineup;
    for (size_t i = 1; i < order.count && shuffled; i++) {
        size_t place = (size_t)(erand48(experiment->seed) * (double)(i + 1));
        order.of[i] = order.of[place];
        order.of[place] = lineup->of[i];
    }
    bool goes_on = true;
    for (size_t i = 0; i < order.count && goes_on; i++)
        goes_on = pf_experiment_run(experiment, order.of[i]);
    experiment->round++;
    size_t kept = 0;
    for (size_t i = 0; i < lineup->count; i++)
        if (experiment->variants[lineup->of[i]].result == PF_RUN_MEASURED)
            lineup->of[kept++] = lineup->of[i];
    lineup->count = kept;
    return goes_on;
}

void pf_experiment_repeat(struct pf_experiment *experiment, struct pf_lineup *lineup,
                          const struct pf_stopping_rule *rule)
{
    double looks = 0, deadline = experiment->spent + rule->seconds;
    for (size_t rounds = rule->fewest; rounds < rule->most; rounds *= 2)
        looks++;
    for (size_t rounds = 0, next_look = rule->fewest; rounds < rule->most && lineup->count > 1; rounds++) {
        if (rounds == next_look) {
            next_look *= 2;
            if (rule->is_decided(rule->subject, PF_EARLY_STOP_RISK / looks))
                return;
        }
        if (rounds >= rule->fewest && experiment->spent + pf_round_cost(experiment, lineup) > deadline)
            return;
        /* The very first round is in order, so that a program that fails by itself does so as variant 0. */
        if (!pf_experiment_round(experiment, lineup, experiment->round > 0))
            return;
    }
}

void pf_experiment_conduct(struct pf_experiment *experiment, struct pf_lineup lineup, struct pf_effort effort,
                           bool (*is_decided)(const void *context, double risk))
{
    enum { MOST_ROUNDS = 200 };
    experiment->budget = INFINITY;
    pf_experiment_repeat(experiment, &lineup,
                         &(struct pf_stopping_rule){effort.rounds ? effort.rounds : effort.fewest,
                                                    effort.rounds ? effort.rounds : MOST_ROUNDS,
                                                    effort.budget, is_decided, experiment->context});
}

static const struct pf_run *run_of(struct pf_series series, size_t round)
{
    const struct pf_variant *variant = &series.experiment->variants[series.variant];
    return variant->result == PF_RUN_MEASURED ? run_in(variant, round) : NULL;
}

double pf_series_at(struct pf_series series, size_t round)
{
    const struct pf_run *run = run_of(series, round);
    return run ? run->values[series.value] : NAN;
}

struct pf_stats pf_series_stats(struct pf_series series)
{
    double values[PF_MAX_ROUNDS];
    size_t count = 0;
    for (size_t round = series.first_round; round < series.experiment->round; round++)
        if (run_of(series, round))
            values[count++] = pf_series_at(series, round);
    return pf_stats_of(values, count);
}

static struct pf_gain log_ratio(struct pf_series top, struct pf_series bottom, double sign)
{
    double logs[PF_MAX_ROUNDS];
    size_t count = 0;
    for (size_t round = top.first_round; round < top.experiment->round; round++)
        logs[count++] =
            sign * log(pf_series_at(top, round) / (bottom.experiment ? pf_series_at(bottom, round) : 1));
    return pf_gain_of(logs, count);
}

struct pf_gain pf_series_log(struct pf_series series)
{
    return log_ratio(series, (struct pf_series){0}, 1);
}

struct pf_gain pf_series_ratio(struct pf_series top, struct pf_series bottom)
{
    return log_ratio(top, bottom, 1);
}

struct pf_gain pf_series_gain(struct pf_series series, size_t other, bool higher_is_better)
{
    return log_ratio(series, (struct pf_series){series.experiment, other, series.value, 0},
                     higher_is_better ? 1 : -1);
}
