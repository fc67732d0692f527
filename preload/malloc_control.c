/* The calls that tune and inspect the allocator. */
#include "allocator.h"
#include "base/parse.h"
#include "base/privilege.h"
#include "heap/heap.h"
#include "next.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

PF_EXPORT int malloc_trim(size_t pad)
{
    bool released = pf_heap_trim();
    return PF_NEXT(malloc_trim)(pad) || released;
}

/* A threshold that no process reaches says the same as -1. */
static void set_trim_threshold(uint64_t bytes)
{
    pf_heap_set_trim_threshold(bytes >= INT_MAX ? SIZE_MAX : bytes);
    pf_heap_keep(PF_KEEP_NO_TRIM, bytes >= INT_MAX);
}

/* RDMA runtimes switch trimming and mmap off, and then trust that no page is replaced. The other settings
 * mean nothing to our heap. glibc judges the value, and applies it to its own. */
PF_EXPORT int mallopt(int parameter, int value)
{
    if (parameter == M_TRIM_THRESHOLD)
        set_trim_threshold((uint64_t)value);
    if (parameter == M_MMAP_MAX)
        pf_heap_keep(PF_KEEP_NO_MMAP, value <= 0);
    return PF_NEXT(mallopt)(parameter, value);
}

/* As in glibc, the last word in GLIBC_TUNABLES beats the variable. */
static bool read_tunable(char *const *envp, const char *name, const char *variable, uint64_t *out)
{
    const char *text = pf_env_get(envp, variable);
    struct pf_slice rest = pf_slice_of(pf_env_get(envp, "GLIBC_TUNABLES")), value, key;
    while (pf_slice_split(&rest, ":", &value))
        if (pf_slice_split(&value, "=", &key) && pf_slice_is(key, name) && value.length)
            text = value.data;
    if (!text || pf_is_privileged())
        return false;
    char *end;
    int saved = errno;
    *out = strtoull(text, &end, 0);
    errno = saved;
    return end != text;
}

void pf_allocator_read_tunables(char *const *envp)
{
    uint64_t value;
    if (read_tunable(envp, "glibc.malloc.trim_threshold", "MALLOC_TRIM_THRESHOLD_", &value))
        set_trim_threshold(value);
    if (read_tunable(envp, "glibc.malloc.mmap_max", "MALLOC_MMAP_MAX_", &value))
        pf_heap_keep(PF_KEEP_NO_MMAP, value == 0);
}

/* Adds our heap to glibc's figures, all of it as `arena`. */
#define ADD_HEAP(info, type)                                                                                 \
    do {                                                                                                     \
        struct pf_heap_totals totals = pf_heap_totals();                                                     \
        (info).arena = (type)((size_t)(info).arena + totals.mapped);                                         \
        (info).uordblks = (type)((size_t)(info).uordblks + totals.in_use);                                   \
        (info).fordblks = (type)((size_t)(info).fordblks + totals.mapped - totals.in_use);                   \
        (info).keepcost = (type)((size_t)(info).keepcost + totals.idle);                                     \
    } while (0)

/* glibc has it from 2.33. The shim may be built for an older one, and run on either. */
#if !__GLIBC_PREREQ(2, 33)
struct mallinfo2 {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
PF_EXPORT struct mallinfo2 mallinfo2(void);
#endif

PF_EXPORT struct mallinfo2 mallinfo2(void)
{
    struct mallinfo2 (*next)(void) = PF_NEXT(mallinfo2);
    struct mallinfo2 info = next ? next() : (struct mallinfo2){0};
    ADD_HEAP(info, size_t);
    return info;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
PF_EXPORT struct mallinfo mallinfo(void)
{
    struct mallinfo info = PF_NEXT(mallinfo)();
    ADD_HEAP(info, int);
    return info;
}

PF_EXPORT void malloc_stats(void)
{
    if (pf_allocator_passes_on) {
        PF_NEXT(malloc_stats)();
        return;
    }
    struct pf_heap_totals totals = pf_heap_totals();
    fprintf(stderr, "Total (incl. mmap):\nsystem bytes     = %10zu\nin use bytes     = %10zu\n",
            totals.mapped, totals.in_use);
}
