/* A short hash of a string, the same in every process. It is not collision-resistant. */
#pragma once

#include "base/text.h"

#include <inttypes.h>

/* FNV-1a. */
static inline uint32_t pf_hash_text(const char *string)
{
    uint32_t hash = 2166136261U;
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * 16777619U;
    return hash;
}

/* Its eight hex digits. */
static inline struct pf_word pf_fingerprint(const char *string)
{
    struct pf_word word;
    pf_format(word.text, sizeof word.text, "%08" PRIx32, pf_hash_text(string));
    return word;
}
