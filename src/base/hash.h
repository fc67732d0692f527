/* A stateless integer hash, also used as a source of pseudo-random numbers. */
#pragma once

#include <stdint.h>

/* Each bit of the result depends on all of `value`. The factor is 2^64 over the
 * golden ratio. */
static inline uint64_t pf_hash64(uint64_t value)
{
    for (int round = 0; round < 3; round++) {
        value = (value + 1) * 0x9e3779b97f4a7c15U;
        value ^= value >> 31;
    }
    return value;
}
