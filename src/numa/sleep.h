/* Decides when the engine sleeps and wakes. It is pure. Asleep, the engine takes no samples, except in short
 * periodic checks for a phase change. */
#pragma once

#include "base/util.h"

/* Sampled references, and how many of them were to the thread's own node. */
struct pf_locality {
    uint64_t local, all;
};

static inline void pf_locality_add(struct pf_locality *sum, struct pf_locality part)
{
    sum->local += part.local;
    sum->all += part.all;
}

/* Rounded down. `all` must not be 0. */
static inline unsigned pf_locality_percent(struct pf_locality locality)
{
    return (unsigned)(100 * locality.local / locality.all);
}

enum pf_sleep_state { PF_AWAKE, PF_ASLEEP, PF_CHECKING };

/* All zeroes is awake. */
struct pf_sleep {
    enum pf_sleep_state state;
    unsigned rounds;             /* in this state; while awake, since the last change */
    size_t visits;               /* cells examined in those rounds */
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

/* Updates the state with the outcome of a round. Returns true if a check woke the engine. */
bool pf_sleep_update(struct pf_sleep *sleep, const struct pf_round *round);
