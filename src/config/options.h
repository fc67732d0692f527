/* The one table of options. It yields the flags, the variables, the config keys, --help and the manual. */
#pragma once

#include "config/config.h"

#define PF_VARIABLE_PREFIX "PAGEFIT_"

enum pf_option_id {
    PF_OPTION_PAGES,
    PF_OPTION_SOURCE,
    PF_OPTION_REGIONS,
    PF_OPTION_RESERVE,
    PF_OPTION_MOUNT,
    PF_OPTION_KEEP_HEAP,
    PF_OPTION_BIND,
    PF_OPTION_BIND_PTHREADS,
    PF_OPTION_PLACE,
    PF_OPTION_MIGRATE,
    PF_OPTION_MIGRATE_WITH,
    PF_OPTION_COUNTERS,
    PF_OPTION_EVENTS,
    PF_OPTION_REPORT,
    PF_OPTION_PROFILE,
    PF_OPTION_EXCLUDE,
    PF_OPTION_DISABLE,
    PF_OPTION_STRICT,
    PF_OPTION_QUIET,
    PF_OPTION_VERBOSE,
    PF_OPTION_COUNT,
};

struct pf_reading;

/* `parse` stores `value`, which is trimmed and not empty, in the reading's config. For a bad value it stores
 * nothing, adds the reason to `why` and returns false. `format` writes what `parse` would take. */
struct pf_option_type {
    bool (*parse)(struct pf_reading *reading, struct pf_slice value, struct pf_text *why);
    void (*format)(const struct pf_config *config, struct pf_text *out);
    bool by_region;   /* a value may set some regions, or keys, and leave the others */
    bool accumulates; /* every value adds to those of weaker sources */
    bool is_path;
};

struct pf_option {
    const char *name;     /* the flag without its dashes, and the config key */
    const char *argument; /* NULL for a switch */
    char letter;          /* the short flag, or 0 */
    const char *initial;  /* the default, in words */
    const char *summary;  /* for --help */
    const char *details;  /* for the manual, with literal text between backquotes */
    const struct pf_option_type *type;
};

extern const struct pf_option pf_options[PF_OPTION_COUNT];

/* The option called `name`, in any case and with - or _, or NULL. */
const struct pf_option *pf_option_find(struct pf_slice name);

/* The option that a mistyped `name` may mean, or NULL. */
const struct pf_option *pf_option_guess(struct pf_slice name);

/* Its variable, such as PAGEFIT_KEEP_HEAP. */
struct pf_word pf_option_variable(const struct pf_option *option);

/* Whether `value` adds to what weaker sources set, as one that names single regions does. */
bool pf_option_is_partial(const struct pf_option *option, struct pf_slice value);
