/* Cache colouring: the spans of an arena start their blocks at different offsets, so that equal arrays do not
 * meet in the same cache sets. A colour is an offset of whole cache lines, below 4 KiB. */
#pragma once

#include "base/util.h"

/* All zeroes to begin with. */
struct pf_colouring {
    uint8_t last;
    struct pf_recent_colour {
        uint16_t tag; /* of the address */
        uint8_t line;
    } recent[64];
};

/* The colour for a span at `start`. The step of 39 lines in 64 is near the golden ratio, so that any few
 * arrays in a row lie far apart, which also avoids 4K aliasing in the store buffer. A span at a recent
 * address gets the same colour again, since those lines may still be cached. */
static inline size_t pf_colouring_next(struct pf_colouring *colouring, const char *start)
{
    uint64_t hash = (uintptr_t)start / (4 * PF_KIB) * 0x9e3779b97f4a7c15U;
    uint16_t tag = (uint16_t)(hash >> 42) | 1;
    struct pf_recent_colour *recent = &colouring->recent[hash >> 58];
    if (recent->tag != tag) {
        colouring->last = (uint8_t)((colouring->last + 39) % 64);
        *recent = (struct pf_recent_colour){tag, colouring->last};
    }
    return (size_t)recent->line * 64;
}
