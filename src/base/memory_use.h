/* All of a process's anonymous memory, at one moment and over time. The page layer and the reports share
 * these. */
#pragma once

#include "base/util.h"

enum pf_memory_kind {
    PF_MEMORY_HEAP,
    PF_MEMORY_STATIC, /* written pages of files, and .bss */
    PF_MEMORY_STACKS,
    PF_MEMORY_MAPPINGS, /* the program's own, such as a garbage-collected heap */
    PF_MEMORY_TABLES,   /* pagefit's */
    PF_MEMORY_KINDS,
};

struct pf_memory_use {
    bool known;
    bool inferred; /* `large_bytes` includes THP below the PMD size */
    uint64_t anonymous_bytes, large_bytes;
    uint64_t base_bytes[PF_MEMORY_KINDS]; /* the rest */
    uint64_t file_bytes;                  /* resident, but of files or shared */
};

enum { PF_MAX_MOMENTS = 120 };

/* All zeroes is empty. */
struct pf_timeline {
    size_t count;
    uint64_t step_ms; /* it keeps one moment of each such span: that with the most memory */
    struct pf_moment {
        uint64_t ms, anonymous_bytes, large_bytes;
    } of[PF_MAX_MOMENTS];
};

/* Moments come in order of time. The step doubles whenever the timeline is full. */
void pf_timeline_add(struct pf_timeline *timeline, struct pf_moment moment);
