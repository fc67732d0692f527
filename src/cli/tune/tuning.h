/* What the parts of `pagefit tune` share. */
#pragma once

#include "cli/measure/runner.h"
#include "cli/settings.h"
#include "cli/tune/candidates.h"
#include "cli/tune/command.h"
#include "cli/tune/output.h"

#include <jansson.h>
#include <limits.h>

enum { PF_TUNE_MAX_PATTERNS = 17 };

/* What the user asked for. */
struct pf_tune_request {
    struct pf_command command;
    const char *program; /* whose profile it is: a name as typed */
    char **envp;         /* as this command got it, less the shim */
    struct pf_settings settings;
    const char *fixed[PF_OPTION_COUNT]; /* the value of each option that was given as a flag, or NULL */
    bool has_profile;                   /* one would apply to the program now */
    double budget, timeout;             /* in seconds; the second may be 0 */
    size_t rounds;
    size_t pattern_count;
    struct pf_pattern
        patterns[PF_TUNE_MAX_PATTERNS]; /* --metric, which may be unset, and then each --ignore */
    bool higher_is_better, check, save, json;
    const char *report; /* or NULL */
};

enum pf_tune_status {
    PF_TUNE_RANKED,
    PF_TUNE_FELL_BACK,
    PF_TUNE_FAILED,
    PF_TUNE_TIMED_OUT,
    PF_TUNE_WRONG_OUTPUT
};

/* The values of a run besides its figure. */
enum {
    PF_TUNE_PEAK_BYTES = PF_SEARCH_FIGURE + 1,
    PF_TUNE_SYSTEM_SECONDS,
    PF_TUNE_DTLB_MISSES,
    PF_TUNE_LARGE_SHARE,
};

/* What is known of one setting besides its figures. */
struct pf_tune_record {
    enum pf_tune_status status;
    char reason[480];
    struct pf_program_traits traits;
};

/* It is too big for a stack, and starts as all zeroes. */
struct pf_tuning {
    struct pf_tune_request request;
    char executable[PF_CONFIG_PATH_MAX]; /* of request.program */
    struct pf_tune_machine machine;
    struct pf_tune_candidates candidates;
    struct pf_search search;
    struct pf_tune_record records[PF_SEARCH_MAX_SETTINGS];
    const char *stopped; /* as in the JSON, or NULL */
    json_t *notes;
    char profile[PF_CONFIG_PATH_MAX]; /* the file that was saved, or "" */

    /* While it runs. */
    struct pf_runner runner;
    struct pf_digest expected;
    size_t runs, running; /* the second is a setting */
    double run_started;
};

/* Bad usage ends the process, and so does --help. */
void pf_tune_read_options(int argc, char **argv, struct pf_tune_request *out);

/* Adds a sentence to the result, unless it is there. */
void pf_tune_note(struct pf_tuning *tuning, const char *format, ...) PF_PRINTF(2, 3);

/* An argv that is being built. It has room for every option and a few more words. */
struct pf_tune_words {
    size_t count;
    char *of[2 * PF_OPTION_COUNT + 12];
    char flags[PF_OPTION_COUNT][40];
};

/* Adds the flags of a setting, and if `whole` also those that the user gave. */
void pf_tune_add_flags(const struct pf_tuning *tuning, size_t setting, bool whole,
                       struct pf_tune_words *words);

/* "plain", or the flags in which a setting differs from others. */
struct pf_value pf_tune_name(const struct pf_tuning *tuning, size_t setting);

/* The search's hook, whose context is the tuning. */
enum pf_run_result pf_tune_measure(void *context, size_t setting, struct pf_run *out);

/* Shows on stderr where the search stands: a bar on a terminal, and elsewhere a line for each stage. */
void pf_tune_progress(void *tuning);

/* A message on stderr, unless --quiet, that does not mix with the bar. */
void pf_tune_say(const struct pf_tuning *tuning, const char *format, ...) PF_PRINTF(2, 3);
void pf_tune_clear_bar(void);

json_t *pf_tune_json(const struct pf_tuning *tuning);
