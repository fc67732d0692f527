/* Weighted reservoir sampling in fixed memory. When the reservoir is full, each pair of neighbours is
 * replaced by one of the two, drawn by weight, with their summed weight. So the total stays exact, and every
 * part of the run keeps its share. */
#pragma once

#include "base/hot_spots.h"

struct pf_hit {
    uint64_t weight;
    uint64_t code, data; /* offsets in their objects. For a block, `data` is its site */
    uint16_t code_object, data_object;
    uint8_t data_kind;
    bool has_code, has_data;
};

enum { PF_RESERVOIR_SIZE = 1 << 15 };

/* Zero it before first use. */
struct pf_reservoir {
    uint64_t samples;
    unsigned halvings; /* a hit stands for 2^halvings samples */
    uint64_t random;
    size_t count;
    struct pf_hit hits[PF_RESERVOIR_SIZE];
};

/* Adds one sample. It allocates nothing. */
void pf_reservoir_add(struct pf_reservoir *reservoir, const struct pf_hit *hit);
