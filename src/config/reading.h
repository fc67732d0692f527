/* One pass over all sources of settings, from the lowest precedence to the highest. It prints nothing:
 * problems go to the caller's callback. Nothing here allocates. */
#pragma once

#include "config/options.h"

#define PF_OWN_EXECUTABLE "/proc/self/exe"

enum pf_problem {
    PF_PROBLEM_IGNORED,   /* an unknown or unsupported setting */
    PF_PROBLEM_BAD_VALUE, /* a known setting with an invalid value */
    PF_PROBLEM_BAD_FILE,  /* a config file that cannot be used at all */
};

/* What to add to its message when the job goes on. */
const char *pf_problem_outcome(enum pf_problem kind);

struct pf_reading {
    /* Inputs, set by the caller. The callbacks may be NULL. */
    struct pf_config *config;
    char *const *envp;
    const char *program;
    const char *executable; /* whose profile applies; or NULL */
    const char *script;     /* whose profile, if it has one, applies instead; or NULL */
    const char *site_file;
    bool secure; /* the process is privileged, so no source is read */
    const struct pf_config_checks *checks;
    void (*on_problem)(struct pf_reading *reading, enum pf_problem kind, const char *message);
    void (*on_set)(struct pf_reading *reading, const struct pf_option *option, const char *origin,
                   bool partial);
    void *context; /* for the callbacks */

    /* State of the pass. */
    unsigned problems;
    bool is_others; /* the current source is the site's or another tool's, so nothing in it stops a job */
    unsigned named_regions;  /* regions that the current source named in `pages` or `source`; its `regions`
                                keeps them on */
    unsigned relative_paths; /* a bit for each option whose path depends on the current folder */
    size_t default_hugetlb;  /* HUGETLB_DEFAULT_PAGE_SIZE, or PF_PAGES_AUTO */
    unsigned profiled;       /* a bit for each option that a profile set and no later source overrode */
    char profile_program[PF_CONFIG_PATH_MAX]; /* whose profile was read, or "" */
};

/* Prepares a pass over this machine's sources, with no callbacks. */
struct pf_reading pf_reading_of(struct pf_config *out, char *const *envp, const char *program,
                                const struct pf_config_checks *checks);

/* Fills the config. */
void pf_reading_run(struct pf_reading *reading);

/* For the sources: */

/* Sets an option. `origin` names the source, as "PAGEFIT_PAGES" or "FILE:LINE". A bad value is a problem,
 * whose message starts with `typed`: the setting as its author wrote it. Returns whether it was good. */
bool pf_reading_set(struct pf_reading *reading, const struct pf_option *option, struct pf_slice value,
                    const char *origin, struct pf_slice typed);

/* Calls `on_set` for a change that was made without pf_reading_set. */
void pf_reading_changed(struct pf_reading *reading, enum pf_option_id id, const char *origin, bool partial);

/* Counts a problem, and passes its message to `on_problem`. */
void pf_reading_problem(struct pf_reading *reading, enum pf_problem kind, const char *format, ...)
    PF_PRINTF(3, 4);

/* Reports the bad value in `typed`, truncated if necessary to leave room for the reason. */
void pf_reading_reject(struct pf_reading *reading, struct pf_slice typed, const char *why);

/* A variable of the environment. The value is trimmed. */
struct pf_variable {
    struct pf_slice entry, name, value;
};

/* False if it is unset or empty. */
bool pf_variable_get(const struct pf_reading *reading, const char *name, struct pf_variable *out);

/* Steps to the next variable that starts with `prefix` and is not empty. `cursor` starts as `envp`. */
bool pf_variable_next(char *const **cursor, const char *prefix, struct pf_variable *out);
