/* Self-deactivation: when the engine may sleep, and what wakes it. It is pure.
 *
 * Asleep, it takes no samples, but for a short look now and then that tells whether a new phase has begun. */
#pragma once

#include "base/util.h"

/* Sampled references, and those of them that found their page on their own node. */
struct pf_locality {
    uint64_t local, all;
};

static inline void pf_locality_add(struct pf_locality *sum, struct pf_locality part)
{
    sum->local += part.local;
    sum->all += part.all;
}

/* Rounded down. There must be some. */
static inline unsigned pf_locality_percent(struct pf_locality locality)
{
    return (unsigned)(100 * locality.local / locality.all);
}

enum pf_sleep_state { PF_AWAKE, PF_ASLEEP, PF_CHECKING };

/* All zeroes is awake. */
struct pf_sleep {
    enum pf_sleep_state state;
    unsigned rounds;             /* in this state, or awake since the last unrest */
    size_t visits;               /* to cells, in those rounds */
    struct pf_locality seen;     /* in those rounds */
    struct pf_locality at_sleep; /* when it fell asleep */
    unsigned checks;             /* since then */
};

struct pf_round {
    bool changed;   /* pages or threads moved, or the phase changed */
    bool undecided; /* some cell may be misplaced, but has too few samples to tell */
    struct pf_locality seen;
    size_t visits, cells;
};

/* Takes the outcome of a round. Returns true if a look has found a new phase. */
bool pf_sleep_update(struct pf_sleep *sleep, const struct pf_round *round);
