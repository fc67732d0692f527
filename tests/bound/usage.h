/* What the programs that are held to the bound share. */
#pragma once

#include "support/cases.h"

static inline size_t pick(size_t below)
{
    static uint64_t state;
    if (!state) {
        const char *seed = getenv("SEED");
        state = seed ? strtoull(seed, NULL, 10) * 0x9e3779b97f4a7c15 + 1 : 1;
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 20) % below;
}

static inline char *filled(size_t size)
{
    return memset(must_malloc(size), 1, size);
}

/* Not by memset, which would say what is coming. */
static inline void store(volatile char *start, size_t size, size_t step, char value)
{
    for (size_t at = 0; at < size; at += step)
        start[at] = value;
}

static inline size_t resident_kib(void)
{
    return (size_t)proc_field("/proc/self/status", "VmRSS");
}

static inline void show_usage(void)
{
    figure("then_kib", resident_kib());
    figure("peak_kib", (size_t)proc_field("/proc/self/status", "VmHWM"));
}
