/* The search for the best setting. It knows settings only by number, and the world only through two hooks.
 *
 * Each stage races the leader against settings that differ from it in one respect. Picking the best of many
 * flatters it, so nothing is claimed from the races: all who led then meet in a number of fresh rounds that
 * is fixed beforehand, and only those rounds decide. */
#pragma once

#include "cli/measure/stats.h"

enum {
    PF_SEARCH_PLAIN,   /* the program without pagefit, which runs in every round */
    PF_SEARCH_DEFAULT, /* the first candidate; another must beat it to be named */
    PF_SEARCH_MAX_SETTINGS = 32,
    PF_SEARCH_STAGES = 4,
    PF_SEARCH_MAX_STAGE_ROUNDS = 100,
    PF_SEARCH_MAX_ROUNDS = 1 + (PF_SEARCH_STAGES + 3) * PF_SEARCH_MAX_STAGE_ROUNDS,
};

/* The chance, on each side, that the true value lies outside an interval; and that of a false winner. */
#define PF_SEARCH_RISK 0.025

enum pf_run_result {
    PF_RUN_MEASURED,
    PF_RUN_UNFIT, /* the setting was not what the program got */
    PF_RUN_BROKE, /* the program failed under it */
    PF_RUN_STOP,  /* nothing more is to run */
};

enum pf_verdict {
    PF_VERDICT_UNCONFIRMED, /* there were too few fresh rounds */
    PF_VERDICT_NOISE,
    PF_VERDICT_PLAIN,       /* the plain program beats the best setting */
    PF_VERDICT_AVOIDS_LOSS, /* the best setting beats the default one, but not the plain program */
    PF_VERDICT_FASTER,      /* it beats the plain program */
};

struct pf_entrant {
    double figures[PF_SEARCH_MAX_ROUNDS]; /* 0 where it did not run */
    size_t runs;
    double seconds;
    enum pf_run_result fate; /* unless it is PF_RUN_MEASURED, it has left for good */
    bool dropped;            /* it left its race early, as it could not win */
    bool confirmed;          /* it has enough fresh rounds */
};

/* It is too big for a stack. */
struct pf_search {
    /* The caller sets these, and zeroes the rest. */
    bool higher_is_better;
    size_t rounds; /* the most in one race */
    double budget; /* in seconds */
    unsigned short seed[3];
    /* Adds settings that build on `leader`, numbered on from the last, and returns how many. In the first
     * stage the leader is the plain program. */
    size_t (*add_candidates)(void *context, size_t stage, size_t leader);
    /* Runs a setting once. A figure is above 0. */
    enum pf_run_result (*measure)(void *context, size_t setting, double *figure, double *seconds);
    void *context;

    /* Where it stands, for the hooks. Stage PF_SEARCH_STAGES is the fresh rounds. */
    size_t stage, stage_round, stage_rounds;
    size_t round; /* over all stages */
    double spent;

    size_t count;
    struct pf_entrant entrants[PF_SEARCH_MAX_SETTINGS];
    size_t leader_count, leaders[PF_SEARCH_STAGES + 1];
    size_t first_fresh_round;
    bool stopped;       /* by `measure`, or because the plain program failed */
    bool short_of_time; /* the budget left a setting untried or the result unconfirmed */
    size_t best;        /* PF_SEARCH_PLAIN only if no leader is left */
    enum pf_verdict verdict;
    bool significant; /* `best` beats the plain program or the default setting */
};

void pf_search_run(struct pf_search *search);

/* The first of the rounds that describe a setting: the fresh ones if it is confirmed, and otherwise all. */
size_t pf_search_first_round(const struct pf_search *search, size_t setting);

/* Its gain in those rounds, over another setting or over the plain program. */
struct pf_gain pf_search_gain_over(const struct pf_search *search, size_t setting, size_t other);

static inline struct pf_gain pf_search_gain(const struct pf_search *search, size_t setting)
{
    return pf_search_gain_over(search, setting, PF_SEARCH_PLAIN);
}
