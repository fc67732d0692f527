/* The settings that are worth trying at each stage of a search, given the machine and what the program did.
 */
#pragma once

#include "cli/tune/search.h"
#include "config/options.h"
#include "os/page_sizes.h"

enum { PF_STAGE_PAGES, PF_STAGE_REGIONS, PF_STAGE_BINDING, PF_STAGE_PLACEMENT };

/* The value of each option that it sets, and "" for the others. */
struct pf_setting {
    char values[PF_OPTION_COUNT][40];
};

struct pf_tune_machine {
    struct pf_page_sizes sizes;
    bool pool_has_pages[PF_MAX_PAGE_SIZES]; /* for each of sizes.hugetlb */
    unsigned nodes;                         /* that the job may take memory from */
    bool openmp_binds;                      /* the user's OpenMP variables place the threads */
    bool same_mask;                         /* the program will have this process's CPUs */
    const struct pf_config *config;         /* what a run gets where a setting is silent */
    unsigned fixed;                         /* a bit for each option that the user gave as a flag */
};

/* What the reports of a run showed of the program. */
struct pf_program_traits {
    uint64_t heap_bytes, bss_bytes;
    unsigned team_size, ranks;
    char policy[64]; /* the binding that was applied */
};

/* Starts with the plain program alone: `count` is 1, and the rest is zero. */
struct pf_tune_candidates {
    size_t count;
    struct pf_setting of[PF_SEARCH_MAX_SETTINGS];
};

/* Fills in the members that describe this machine. */
void pf_tune_machine_read(struct pf_tune_machine *out);

/* Adds the settings of one stage, and returns how many. `traits` are those of the leader's runs. */
size_t pf_tune_add_candidates(struct pf_tune_candidates *candidates, const struct pf_tune_machine *machine,
                              size_t stage, size_t leader, const struct pf_program_traits *traits);
