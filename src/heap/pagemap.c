#include "heap/pagemap.h"

#include "os/vm.h"

struct pf_leaf *_Atomic pf_pagemap_leaves[PF_LEAVES];

bool pf_pagemap_cover(const char *start, size_t size)
{
    uintptr_t last = ((uintptr_t)start + size - 1) >> PF_LEAF_SHIFT;
    if (last >= PF_LEAVES)
        return false;
    for (uintptr_t index = (uintptr_t)start >> PF_LEAF_SHIFT; index <= last; index++) {
        if (atomic_load(&pf_pagemap_leaves[index]))
            continue;
        struct pf_leaf *leaf = pf_vm_map_table(sizeof *leaf), *none = NULL;
        if (!leaf)
            return false;
        if (!atomic_compare_exchange_strong(&pf_pagemap_leaves[index], &none, leaf))
            pf_vm_unmap(leaf, sizeof *leaf);
    }
    return true;
}

void pf_pagemap_set_unit(const char *address, struct pf_span *value)
{
    struct pf_leaf *leaf =
        atomic_load_explicit(&pf_pagemap_leaves[(uintptr_t)address >> PF_LEAF_SHIFT], memory_order_relaxed);
    atomic_store_explicit(&leaf->spans[((uintptr_t)address >> PF_UNIT_SHIFT) % PF_LEAF_UNITS], value,
                          memory_order_relaxed);
}

void pf_pagemap_set_ends(const struct pf_span *span, struct pf_span *value)
{
    pf_pagemap_set_unit(span->start, value);
    pf_pagemap_set_unit(pf_span_end(span) - 1, value);
}

void pf_pagemap_set_all(const struct pf_span *span, struct pf_span *value)
{
    for (const char *unit = span->start; unit < pf_span_end(span); unit += PF_UNIT)
        pf_pagemap_set_unit(unit, value);
}

uint64_t pf_pagemap_mask(const char *start, const char *end, unsigned word)
{
    size_t first = ((uintptr_t)start % PF_CHUNK) / PF_UNIT,
           last = (((uintptr_t)end - 1) % PF_CHUNK) / PF_UNIT;
    if (first / 64 > word || last / 64 < word)
        return 0;
    uint64_t from_first = first / 64 == word ? UINT64_MAX << first % 64 : UINT64_MAX;
    return last / 64 == word ? from_first & (UINT64_MAX >> (63 - last % 64)) : from_first;
}

/* Most programs never alter their heap. */
static atomic_bool any_is_altered;

bool pf_pagemap_is_altered(const char *start, const char *end)
{
    if (PF_LIKELY(!atomic_load_explicit(&any_is_altered, memory_order_relaxed)))
        return false;
    uint64_t any = 0;
    for (const char *at = start; at < end; at = pf_chunk_part_end(at, end))
        for (unsigned word = 0; word < PF_CHUNK_WORDS; word++)
            any |= atomic_load_explicit(&pf_pagemap_chunk(at)->altered[word], memory_order_relaxed);
    return any;
}

void pf_pagemap_mark_altered(const char *start, const char *end)
{
    for (const char *at = start, *next; at < end && pf_pagemap_arena(at); at = next) {
        any_is_altered = true;
        next = pf_chunk_part_end(at, end);
        for (unsigned word = 0; word < PF_CHUNK_WORDS; word++)
            atomic_fetch_or(&pf_pagemap_chunk(at)->altered[word], pf_pagemap_mask(at, next, word));
    }
}
