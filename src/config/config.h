/* The settings of one process, gathered from all their sources. */
#pragma once

#include "base/log.h"
#include "base/parse.h"
#include "base/placement.h"
#include "base/region.h"
#include "base/text.h"

enum pf_counters_mode { PF_COUNTERS_OFF, PF_COUNTERS_COUNT, PF_COUNTERS_SAMPLE };

enum { PF_CONFIG_PATH_MAX = 1024, PF_MACHINE_TYPE_MAX = 160 };

struct pf_config {
    struct pf_page_choice choice[PF_REGION_COUNT]; /* --pages and --source */
    bool adopts; /* --regions was not given, so mappings and stacks get large pages where they are filled */
    unsigned regions;               /* --regions: a bit for each enum pf_region */
    size_t reserve;                 /* --reserve, or 0 */
    char mount[PF_CONFIG_PATH_MAX]; /* --mount: "" for anonymous hugetlb, "auto" or a folder */
    bool keep_heap;                 /* never give freed heap pages back unasked */
    bool morecore;                  /* as libhugetlbfs: the heap's first block is on the pool */
    bool shrink_heap;               /* as libhugetlbfs: free returns pages at once */
    char bind[PF_CONFIG_PATH_MAX];  /* --bind, as typed; bind/spec.h reads it */
    bool bind_is_others;            /* the site or another tool chose it, so it must not stop the job */
    bool bind_pthreads;             /* --bind-pthreads: pin plain threads too */
    unsigned team_size;             /* XLSMPOPTS parthds, or 0 */
    struct pf_node_choice place;
    bool migrate;
    struct pf_migration_tuning tuning; /* --migrate-with */
    enum pf_counters_mode counters;
    char events[PF_CONFIG_PATH_MAX];  /* --events: names between commas, or "" */
    char report[PF_CONFIG_PATH_MAX];  /* --report: absolute, with %p, %r and %h still in it; or "" */
    char profile[PF_CONFIG_PATH_MAX]; /* --profile: "" for auto, "none" or a program's absolute path */
    bool strict;
    enum pf_verbosity verbosity;
    char exclude[PF_CONFIG_PATH_MAX]; /* --exclude: patterns between commas, or "" */
    bool disable;
    const char *excluded; /* why pagefit leaves this program alone, as a clause; or NULL */
};

static inline bool pf_config_has_region(const struct pf_config *config, enum pf_region region)
{
    return config->regions >> region & 1;
}

/* The checks that need folders which this one may not include. job/machine_checks.h has the real ones.
 * Each returns false for a bad value, and adds the reason to `why`. */
struct pf_config_checks {
    bool (*page_size)(size_t size, struct pf_text *why);
    bool (*bind)(const char *policy, struct pf_text *why);
    void (*machine_type)(struct pf_text *out); /* adds what a profile is valid for */
    bool (*node)(unsigned number, struct pf_text *why);
};

/* Fills `out` for the process called `program`, and calls pf_log_setup. A bad value gets one warning and
 * is left out; under --strict it ends the process. It allocates nothing and reads no environment but
 * `envp`, so it may run before libc's constructor has. */
void pf_config_load(struct pf_config *out, char *const *envp, char *const *argv,
                    const struct pf_config_checks *checks);
