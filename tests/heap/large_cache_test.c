/* What a thread keeps of the blocks that it frees. */
#include "heap/heap.h"
#include "heap/thread_cache.h"
#include "support/unit.h"

#include <unistd.h>

static size_t cached_bytes(void)
{
    return pf_thread.cache->large.bytes;
}

static void use_temporaries(void)
{
    void *blocks[] = {pf_heap_alloc(60000), pf_heap_alloc_zeroed(400000),
                      pf_heap_alloc_aligned(100000, 4096)};
    for (size_t i = 0; i < PF_COUNT(blocks); i++)
        assert_true(pf_heap_free(blocks[i]));
}

/* With all locks held, a call that needed one would hang until the alarm. */
TEST(temporaries_take_no_lock)
{
    use_temporaries();
    alarm(60);
    pf_heap_before_fork();
    for (int step = 0; step < 100; step++)
        use_temporaries();
    pf_heap_after_fork_in_parent();
    alarm(0);
    assert_int_equal(pf_heap_totals().in_use, 0);
    pf_heap_trim();
    assert_int_equal(cached_bytes(), 0);
}

TEST(a_block_serves_only_requests_of_about_its_size)
{
    for (size_t size = 40000; size < PF_MIB; size += 7919) {
        pf_heap_free(pf_heap_alloc(500000));
        void *block = pf_heap_alloc(size);
        assert_in_range(pf_heap_usable_size(block), size, size + pf_max(size / 8, 9 * PF_KIB));
        pf_heap_free(block);
        assert_in_range(cached_bytes(), 0, PF_MIB);
    }
}

TEST(freeing_in_bulk_leaves_nothing)
{
    void *blocks[40];
    for (size_t i = 0; i < PF_COUNT(blocks); i++)
        blocks[i] = pf_heap_alloc(50000);
    for (size_t i = 0; i < PF_COUNT(blocks); i++)
        pf_heap_free(blocks[i]);
    assert_int_equal(cached_bytes(), 0);
}

TEST(a_block_grows_into_a_cached_neighbour)
{
    pf_heap_trim();
    void *block = pf_heap_alloc(100000);
    pf_heap_free(pf_heap_alloc(100000));
    assert_int_not_equal(cached_bytes(), 0);
    assert_ptr_equal(pf_heap_resize(block, 200000), block);
    pf_heap_free(block);
}

TEST(one_thread_alone_stays_on_base_pages_however_it_churns)
{
    for (int step = 0; step < 200; step++)
        pf_heap_free(pf_heap_alloc(3 * PF_MIB / 2));
    assert_false(pf_heap_has_grown());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temporaries_take_no_lock),
        cmocka_unit_test(a_block_serves_only_requests_of_about_its_size),
        cmocka_unit_test(freeing_in_bulk_leaves_nothing),
        cmocka_unit_test(a_block_grows_into_a_cached_neighbour),
        cmocka_unit_test(one_thread_alone_stays_on_base_pages_however_it_churns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
