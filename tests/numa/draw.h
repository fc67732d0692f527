/* Seeded random numbers, and machines made of them, so that a failure can be repeated. */
#pragma once

#include "base/hash.h"
#include "numa/policy.h"

static uint64_t draws;

static inline void draw_from(uint64_t seed)
{
    draws = seed << 40;
}

static inline size_t draw(size_t below)
{
    return pf_hash64(draws++) % pf_max(below, 1);
}

static inline int draw_node(int nodes)
{
    return (int)draw((size_t)nodes);
}

/* Every node may take pages. Distances are symmetric, and from 11 to 40 between nodes. */
static inline struct pf_distances draw_machine(int nodes)
{
    struct pf_distances machine = {.count = nodes, .allowed = UINT64_MAX >> (64 - nodes)};
    for (int a = 0; a < nodes; a++)
        for (int b = a; b < nodes; b++)
            machine.from[a][b] = machine.from[b][a] = (uint8_t)(a == b ? 10 : 11 + draw(30));
    return machine;
}

/* Names the seed if `condition` fails. */
#define HOLDS(seed, condition)                                                                               \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            fail_msg("seed %d: %s", (int)(seed), #condition);                                                \
    } while (0)
