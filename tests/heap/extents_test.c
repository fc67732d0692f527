/* The choice of free spans, on addresses that are never mapped. */
#include "heap/arena.h"
#include "heap/size_classes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct pf_arena arena;
static char *next_area = (char *)((uintptr_t)1 << 36);

/* An empty arena with four chunks, wholly in use. */
static char *fresh_area(void)
{
    char *area = next_area;
    next_area += 8 * PF_CHUNK;
    arena.extents = (struct pf_extents){0};
    assert_true(pf_pagemap_cover(area, 4 * PF_CHUNK));
    for (size_t i = 0; i < 4; i++)
        pf_pagemap_chunk(area + i * PF_CHUNK)->arena = &arena;
    return area;
}

static void add(char *start, size_t units)
{
    assert_true(pf_extents_reserve(&arena.extents));
    pf_extents_add(&arena.extents, pf_extents_new_span(&arena.extents, &arena, start, units * PF_UNIT));
}

static char *found(size_t units)
{
    struct pf_span *span = pf_extents_find(&arena.extents, units * PF_UNIT);
    return span ? span->start : NULL;
}

static void takes_the_closest_fit(void **state)
{
    (void)state;
    char *area = fresh_area();
    add(area, 100);
    add(area + PF_CHUNK, 10);
    add(area + 2 * PF_CHUNK, 97);
    assert_ptr_equal(found(10), area + PF_CHUNK);
    assert_ptr_equal(found(11), area + 2 * PF_CHUNK);
    assert_ptr_equal(found(98), area);
    assert_null(found(101));
}

static void fills_the_fullest_chunk(void **state)
{
    (void)state;
    char *area = fresh_area();
    for (size_t i = 0; i < 3; i++) {
        add(area + i * PF_CHUNK, 8);
        pf_pagemap_chunk(area + i * PF_CHUNK)->used = i == 1 ? PF_CHUNK / 2 : PF_UNIT;
    }
    assert_ptr_equal(found(8), area + PF_CHUNK);
}

static void joins_across_chunks_and_splits(void **state)
{
    (void)state;
    char *start = fresh_area() + PF_CHUNK - 15 * PF_UNIT;
    add(start, 10);
    add(start + 20 * PF_UNIT, 10);
    assert_null(found(11));
    add(start + 10 * PF_UNIT, 10);
    assert_ptr_equal(found(30), start);
    for (size_t unit = 1; unit < 29; unit++)
        assert_null(pf_pagemap_span(start + unit * PF_UNIT));

    assert_true(pf_extents_reserve(&arena.extents));
    pf_extents_take(&arena.extents, pf_pagemap_span(start), start + 4 * PF_UNIT, 20 * PF_UNIT);
    assert_ptr_equal(found(4), start);
    assert_ptr_equal(found(6), start + 24 * PF_UNIT);
    assert_null(found(7));
}

static void never_joins_another_arena(void **state)
{
    (void)state;
    static struct pf_arena other;
    char *boundary = fresh_area() + PF_CHUNK;
    add(boundary, 10);
    pf_pagemap_chunk(boundary)->arena = &other;
    add(boundary - 10 * PF_UNIT, 10);
    assert_null(found(11));
}

static void classes_fit_and_waste_little(void **state)
{
    (void)state;
    pf_classes_setup();
    for (size_t size = 1; size <= PF_SMALL_MAX; size++) {
        size_t block = pf_class_sizes[pf_class_of(size)];
        assert_in_range(block, size, size + size / 8 + 15);
        assert_true(block % 512 != 0 && (block < 2048 || block % 128 == 64));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_closest_fit), cmocka_unit_test(fills_the_fullest_chunk),
        cmocka_unit_test(joins_across_chunks_and_splits), cmocka_unit_test(never_joins_another_arena),
        cmocka_unit_test(classes_fit_and_waste_little)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
