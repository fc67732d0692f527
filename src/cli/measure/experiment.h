/* An experiment compares variants, the ways to run one program, in interleaved rounds. It knows them only by
 * number and runs them through a hook, so tests can feed it synthetic timings. */
#pragma once

#include "cli/measure/stats.h"

enum { PF_MAX_VARIANTS = 256, PF_RUN_VALUES = 11 };

/* The usual margin within which two variants are level. */
#define PF_LEVEL_MARGIN 0.02

enum pf_run_result {
    PF_RUN_MEASURED,
    PF_RUN_FELL_BACK, /* the program did not get the variant's settings */
    PF_RUN_FAILED,    /* the program failed under them */
    PF_RUN_STOP,      /* nothing more is to run */
};

struct pf_run {
    bool made;
    double seconds;               /* of the budget that it took */
    double values[PF_RUN_VALUES]; /* the caller gives them their meaning; NAN where unknown */
};

struct pf_variant {
    size_t runs;
    double seconds;
    enum pf_run_result result; /* unless it is PF_RUN_MEASURED, the variant runs no more and has no figures */
    struct pf_run *by_round;   /* NULL before its first run */
    size_t capacity;
};

struct pf_experiment {
    /* The caller sets these, and zeroes the rest. */
    enum pf_run_result (*measure)(void *context, size_t variant, struct pf_run *out);
    void *context;
    double budget;  /* in seconds */
    size_t typical; /* a variant that has not run is expected to take as long as this one */
    unsigned short seed[3];

    size_t round; /* how many are over */
    double spent;
    bool stopped; /* by `measure` */
    struct pf_variant variants[PF_MAX_VARIANTS];
};

/* The variants that run in a round. */
struct pf_lineup {
    size_t count;
    unsigned short of[PF_MAX_VARIANTS];
};

/* The first `count` variants. */
struct pf_lineup pf_lineup_of(size_t count);

void pf_experiment_free(struct pf_experiment *experiment);

/* The seconds that a run, or a round, is expected to take. */
double pf_run_cost(const struct pf_experiment *experiment, size_t variant);
double pf_round_cost(const struct pf_experiment *experiment, const struct pf_lineup *lineup);

/* Runs a variant in the current round, unless it has run in it. Returns false if nothing more may run. */
bool pf_experiment_run(struct pf_experiment *experiment, size_t variant);

/* Runs each of the lineup once, and takes those that fell back or failed out of it. A `shuffled` order keeps
 * a drift or a neighbour from favouring any of them. Returns false if nothing more may run. */
bool pf_experiment_round(struct pf_experiment *experiment, struct pf_lineup *lineup, bool shuffled);

struct pf_stopping_rule {
    size_t fewest, most; /* rounds */
    double seconds;      /* no round beyond the fewest starts unless it would end within these */
    /* Whether every comparison that matters has a verdict at `risk`. */
    bool (*is_decided)(const void *subject, double risk);
    const void *subject;
};

/* Adds shuffled rounds until the rule ends them or the experiment stops.
 *
 * Each look at the intervals is another chance of a wrong verdict. So it looks only after `fewest` rounds and
 * whenever their number has doubled, and all looks together get PF_EARLY_STOP_RISK. */
void pf_experiment_repeat(struct pf_experiment *experiment, struct pf_lineup *lineup,
                          const struct pf_stopping_rule *rule);

/* What --rounds and --budget ask for. */
struct pf_effort {
    size_t rounds; /* exactly so many, unless it is 0 */
    double budget; /* the seconds within which more than `fewest` rounds may be made */
    size_t fewest;
};

/* The same, from an experiment that has only its hook and context. `is_decided` gets that context. */
void pf_experiment_conduct(struct pf_experiment *experiment, struct pf_lineup lineup, struct pf_effort effort,
                           bool (*is_decided)(const void *context, double risk));

/* One of the values of a variant's runs, from a round on. */
struct pf_series {
    const struct pf_experiment *experiment;
    size_t variant, value, first_round;
};

/* Its value in one of the experiment's rounds, or NAN. */
double pf_series_at(struct pf_series series, size_t round);

/* Over the rounds in which the variant ran. */
struct pf_stats pf_series_stats(struct pf_series series);

/* The logarithm of the value itself. */
struct pf_gain pf_series_log(struct pf_series series);

/* The logarithm of top / bottom, paired by round, from top's first round on. */
struct pf_gain pf_series_ratio(struct pf_series top, struct pf_series bottom);

/* The same against another variant of the experiment, taken so that above 0 is better than `other`. */
struct pf_gain pf_series_gain(struct pf_series series, size_t other, bool higher_is_better);
