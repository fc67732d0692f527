/* The NUMA settings, shared by the option parser, page placement and migration. */
#pragma once

#include "base/text.h"

enum pf_place_kind { PF_PLACE_FIRST_TOUCH, PF_PLACE_INTERLEAVE, PF_PLACE_RANDOM, PF_PLACE_NODE };

struct pf_node_choice {
    enum pf_place_kind kind;
    unsigned node; /* for PF_PLACE_NODE */
};

/* The policy as --place spells it, such as "node:1". */
struct pf_word pf_place_word(struct pf_node_choice place);

enum pf_criterion { PF_CRITERION_PREDICTIVE, PF_CRITERION_COMPETITIVE };
enum pf_trigger { PF_TRIGGER_AUTO, PF_TRIGGER_ITERATIVE, PF_TRIGGER_PERIODIC };
enum pf_scan_order { PF_SCAN_SEQUENTIAL, PF_SCAN_STRIDED, PF_SCAN_RANDOM };
enum pf_executor { PF_EXECUTOR_MANAGER, PF_EXECUTOR_MASTER };

enum { PF_MAX_BOUNCES = 255 };

struct pf_migration_tuning {
    enum pf_criterion policy;
    unsigned threshold; /* in hundredths */
    unsigned bounces;
    enum pf_trigger trigger;
    unsigned period_ms;
    unsigned pages; /* examined in each round, or 0 for all */
    enum pf_scan_order scan;
    enum pf_executor thread;
};

#define PF_TUNING_DEFAULTS ((struct pf_migration_tuning){.threshold = 200, .bounces = 3, .period_ms = 250})
