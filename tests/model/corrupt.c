/* Corrupts the debug build of the heap in one way for each case, and then goes on using it. */
#include "heap/heap.h"
#include "heap/state.h"
#include "support/cases.h"

enum { SIZE = 64, LARGE = 100000 };

static char *freed_block(void)
{
    char *block = pf_heap_alloc(SIZE);
    REQUIRE(pf_tcache_try_free(block));
    return block;
}

static void nothing(void)
{
    freed_block();
}

static void write_after_free(void)
{
    freed_block()[SIZE - 1] = 1;
}

static void overflow(void)
{
    memset(pf_heap_alloc(SIZE), 'x', SIZE + 8);
}

static void interior_free(void)
{
    pf_heap_free((char *)pf_heap_alloc(SIZE) + 16);
}

static void slab_count(void)
{
    pf_pagemap_span(freed_block())->used--;
    pf_heap_trim();
}

static void span_state(void)
{
    struct pf_span *span = pf_pagemap_span(pf_heap_alloc(LARGE));
    pf_pagemap_span(pf_span_end(span))->state = PF_SPAN_LARGE;
    pf_heap_free(pf_large_block(span));
    pf_heap_trim();
}

static void arena_count(void)
{
    pf_pagemap_arena(freed_block())->occupancy.used += PF_UNIT;
}

static void lock_order(void)
{
    pf_heap_lock(&pf_heap.sparse.lock);
    pf_heap_lock(&pf_heap.central.lock);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(nothing),       CASE(write_after_free), CASE(overflow),
                                             CASE(interior_free), CASE(slab_count),       CASE(span_state),
                                             CASE(arena_count),   CASE(lock_order),       {0}};
    int status = run_case(cases, argc, argv);
    for (int i = 0; i < 1000; i++)
        REQUIRE(pf_heap_alloc(SIZE));
    return status;
}
