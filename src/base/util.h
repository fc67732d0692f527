/* Arithmetic and attributes that every folder uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PF_KIB ((size_t)1 << 10)
#define PF_MIB ((size_t)1 << 20)
#define PF_GIB ((size_t)1 << 30)

#define PF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PF_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define PF_EXPORT __attribute__((visibility("default")))

/* Any other TLS model may call malloc on first use. */
#define PF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline bool pf_is_power_of_two(size_t value)
{
    return value && !(value & (value - 1));
}

/* `alignment` is a power of two. */
static inline uintptr_t pf_align_down(uintptr_t value, size_t alignment)
{
    return value & ~(uintptr_t)(alignment - 1);
}

static inline uintptr_t pf_align_up(uintptr_t value, size_t alignment)
{
    return pf_align_down(value + alignment - 1, alignment);
}

static inline size_t pf_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t pf_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `size` is not 0. */
static inline bool pf_is_zero(const char *bytes, size_t size)
{
    return bytes[0] == 0 && __builtin_memcmp(bytes, bytes + 1, size - 1) == 0;
}
