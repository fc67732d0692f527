#include "heap/debug.h"

#include "base/log.h"
#include "heap/pagemap.h"
#include "heap/size_classes.h"

#include <stdlib.h>
#include <string.h>

enum { POISON = 0xdf, MOST_POISONED = 1024 };

void pf_debug_fail(const char *problem, const void *address, const char *condition)
{
    pf_error("the heap is corrupt at %p: %s. The check that failed: %s", address, problem, condition);
    abort();
}

static size_t poisoned_bytes(size_t size)
{
    return pf_min(size, MOST_POISONED) - sizeof(struct pf_block);
}

void pf_debug_poison(struct pf_block *block, size_t size)
{
    memset(block + 1, POISON, poisoned_bytes(size));
}

static bool is_poisoned(const struct pf_block *block, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)(block + 1);
    size_t count = poisoned_bytes(size);
    return !count || (bytes[0] == POISON && memcmp(bytes, bytes + 1, count - 1) == 0);
}

/* A sparse slab has blocks of any size, at any place. */
static bool is_block_of(const struct pf_span *slab, const struct pf_block *block)
{
    if (!slab || pf_pagemap_span_if_aligned(block) != slab || slab->state != PF_SPAN_SLAB)
        return false;
    size_t offset = (size_t)((const char *)block - slab->start) - slab->offset;
    size_t size = pf_class_sizes[slab->size_class];
    return slab->gaps || (offset % size == 0 && offset / size < slab->capacity);
}

void pf_debug_on_free(const struct pf_span *span, struct pf_block *block)
{
    if (span->state != PF_SPAN_SLAB)
        return;
    PF_HEAP_ASSERT(is_block_of(span, block), "the program freed a pointer into the middle of a block", block);
    /* The blocks of a sparse slab are poisoned when they are next carved. */
    if (!span->gaps)
        pf_debug_poison(block, pf_class_sizes[span->size_class]);
}

void pf_debug_on_alloc(const struct pf_block *block, unsigned size_class)
{
    const char *problem = "a free block was overwritten, by a use after free or an overflow";
    PF_HEAP_ASSERT(is_poisoned(block, pf_class_sizes[size_class]), problem, block);
    PF_HEAP_ASSERT(!block->next || is_block_of(pf_pagemap_span(block->next), block->next), problem, block);
}

void pf_debug_check_slab(const struct pf_span *slab)
{
    PF_HEAP_ASSERT(slab->used <= slab->carved && slab->carved <= slab->capacity, "a slab's counts are wrong",
                   slab->start);
    size_t count = 0, expected = slab->carved - slab->used;
    for (const struct pf_block *block = slab->free; block && count <= expected; block = block->next, count++)
        PF_HEAP_ASSERT(is_block_of(slab, block), "a slab's free list leads out of the slab", slab->start);
    PF_HEAP_ASSERT(count == expected, "a slab's free list has lost or gained blocks", slab->start);
}
