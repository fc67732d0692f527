/* The search for the best setting. It knows settings only by number, and the world only through two hooks.
 *
 * Each stage races the leader against candidates that differ from it in one respect. Picking the best of many
 * overstates its gain, so the races prove nothing: all who led then meet in fresh rounds, which decide. */
#pragma once

#include "cli/measure/experiment.h"

enum {
    PF_SEARCH_PLAIN,   /* the program without pagefit, which runs in every round */
    PF_SEARCH_DEFAULT, /* the first candidate; another must beat it to be named */
    PF_SEARCH_MAX_SETTINGS = 32,
    PF_SEARCH_STAGES = 4,
    PF_SEARCH_MAX_STAGE_ROUNDS = 100,
};

/* The value of a run that is compared. It is above 0. */
enum { PF_SEARCH_FIGURE };

/* A smaller difference is not worth a setting, however sure it is. */
#define PF_SEARCH_MARGIN 0.01

enum pf_search_outcome {
    PF_OUTCOME_UNCONFIRMED, /* there were too few fresh rounds */
    PF_OUTCOME_NOISE,
    PF_OUTCOME_PLAIN,       /* the plain program beats the best setting */
    PF_OUTCOME_AVOIDS_LOSS, /* the best setting beats the default one, but not the plain program */
    PF_OUTCOME_FASTER,      /* it beats the plain program */
};

struct pf_search {
    /* The caller sets these, and zeroes the rest. */
    struct pf_experiment experiment; /* its variants are the settings */
    bool higher_is_better;
    size_t rounds; /* the most in one race */
    /* Adds settings that build on `leader`, numbered on from the last, and returns how many. In the first
     * stage the leader is the plain program. It gets the experiment's context. */
    size_t (*add_candidates)(void *context, size_t stage, size_t leader);

    /* Where it stands, for the hooks. Stage PF_SEARCH_STAGES is the fresh rounds. */
    size_t stage, stage_start, stage_rounds;

    size_t count;
    bool dropped[PF_SEARCH_MAX_SETTINGS];   /* it left its race early, as it could not win */
    bool confirmed[PF_SEARCH_MAX_SETTINGS]; /* it has enough fresh rounds */
    size_t leader_count, leaders[PF_SEARCH_STAGES + 1];
    bool short_of_time; /* the budget left a setting untried or the result unconfirmed */
    size_t best;        /* PF_SEARCH_PLAIN only if no leader is left */
    size_t recommended; /* `best`, or PF_SEARCH_PLAIN if `best` may be a loss against that */
    enum pf_search_outcome outcome;
    bool significant; /* `best` beats the plain program or the default setting */
};

/* Free the experiment afterwards. */
void pf_search_run(struct pf_search *search);

/* A value in the rounds that describe a setting: the fresh ones if it is confirmed, and otherwise all. */
struct pf_series pf_search_series(const struct pf_search *search, size_t setting, size_t value);

/* Its gain over another setting in those rounds. */
struct pf_gain pf_search_gain(const struct pf_search *search, size_t setting, size_t other);
