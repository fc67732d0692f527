/* The parts of the profile that are plain bookkeeping. */
#include "sample/blocks.h"
#include "sample/demangle.h"
#include "sample/perf_ring.h"
#include "sample/reservoir.h"
#include "support/unit.h"

TEST(a_long_run_keeps_its_total_and_the_share_of_each_phase)
{
    enum { SAMPLES = 3000001, HEAVY = 9 };
    static struct pf_reservoir reservoir;
    uint64_t wanted[3] = {0}, found[3] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t code = i < SAMPLES / 5 ? 0 : 1 + i % 2, weight = code == 2 ? HEAVY : 1;
        wanted[code] += weight;
        pf_reservoir_add(&reservoir, &(struct pf_hit){.code = code, .weight = weight});
    }
    for (size_t i = 0; i < reservoir.count; i++)
        found[reservoir.hits[i].code] += reservoir.hits[i].weight;
    assert_int_equal(reservoir.samples, SAMPLES);
    assert_in_range(reservoir.count, PF_RESERVOIR_SIZE / 2, PF_RESERVOIR_SIZE);
    assert_int_equal(found[0] + found[1] + found[2], wanted[0] + wanted[1] + wanted[2]);
    for (size_t code = 0; code < 3; code++)
        assert_in_range(found[code], wanted[code] * 9 / 10, wanted[code] * 11 / 10);
}

TEST(a_block_is_found_from_its_first_byte_to_its_last)
{
    assert_true(pf_blocks_setup());
    uintptr_t start = 0x100000000fffU;
    unsigned site = 0;
    for (size_t size = PF_SMALLEST_BLOCK; size < 1024 * PF_GIB; start += size + 1, size += size - 77) {
        pf_blocks_enter(start, size, ++site, 1);
        assert_int_equal(pf_blocks_site_at(start, 2), site);
        assert_int_equal(pf_blocks_site_at(start + size - 1, 2), site);
        assert_int_equal(pf_blocks_site_at(start + size, 2), 0);
    }
}

TEST(a_sample_goes_to_the_block_of_its_own_time)
{
    const uintptr_t start = 0x7f0000000000U;
    pf_blocks_enter(start, 8 * PF_MIB, 1, 100);
    pf_blocks_enter(start, 8 * PF_MIB, 2, 200);
    pf_blocks_enter(start, 100, 3, 300);
    pf_blocks_enter(start, 8 * PF_MIB, 4, 400);
    for (unsigned site = 1; site <= 4; site++)
        assert_int_equal(pf_blocks_site_at(start + 2000, site * 100 + 50), site);
    assert_int_equal(pf_blocks_site_at(start + PF_MIB, 350), 2);
}

TEST(like_blocks_in_the_arenas_of_many_threads_keep_their_sites)
{
    const uintptr_t start = 0x400000000000U, arena = 64 * PF_GIB;
    for (size_t size = 5000; size < PF_GIB; size *= 5) {
        for (unsigned site = 1; site <= 128; site++)
            pf_blocks_enter(start + site * arena + 2 * size, size, site, size);
        for (unsigned site = 1; site <= 128; site++)
            assert_int_equal(pf_blocks_site_at(start + site * arena + 2 * size, size), site);
    }
}

TEST(a_heavier_spot_pushes_out_the_lightest_and_the_same_spot_adds_up)
{
    struct pf_spot list[2];
    size_t count = 0;
    pf_spots_add(list, &count, 2, &(struct pf_spot){.name = "a", .weight = 1});
    pf_spots_add(list, &count, 2, &(struct pf_spot){.name = "b", .weight = 3, .source = "b.c:1"});
    pf_spots_add(list, &count, 2, &(struct pf_spot){.name = "c", .weight = 4});
    pf_spots_add(list, &count, 2, &(struct pf_spot){.name = "d", .weight = 2});
    pf_spots_add(list, &count, 2, &(struct pf_spot){.name = "b", .weight = 2, .source = "b.c:2"});
    assert_int_equal(count, 2);
    assert_string_equal(list[0].source, "b.c:1");
    assert_int_equal(list[0].weight, 5);
    assert_string_equal(list[1].name, "c");
}

TEST(names_are_spelled_as_in_the_source)
{
    static const char *const pairs[][2] = {
        {"table.3", "table"},
        {"sweep._omp_fn.0", "sweep._omp_fn.0"},
        {".omp_outlined..2", ".omp_outlined..2"},
        {"stdout@GLIBC_2.2.5", "stdout"},
        {"__grid_MOD_u", "grid::u"},
        {"___MOD_", "::"},
        {"_ZN4grid5sweepEPFvdEi._omp_fn.1", "grid::sweep._omp_fn.1"},
        {"_ZZ4workiE5cache", "work(int)::cache"},
        {"_ZN12_GLOBAL__N_15sweepISt4pairIiiEEEiT_", "(anonymous namespace)::sweep<>"},
        {"_Z9", "_Z9"},
        {"", ""}};
    for (size_t i = 0; i < PF_COUNT(pairs); i++) {
        char name[64];
        pf_demangle(pairs[i][0], name, sizeof name);
        assert_string_equal(name, pairs[i][1]);
    }
}

TEST(a_sample_stands_for_the_time_off_the_pmu_too)
{
    assert_int_equal(pf_perf_sample_weight(1000, 900, 900), 1000);
    assert_int_equal(pf_perf_sample_weight(1000, 900, 300), 3000);
    assert_int_equal(pf_perf_sample_weight(1000, 900, 0), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_stands_for_the_time_off_the_pmu_too),
        cmocka_unit_test(a_long_run_keeps_its_total_and_the_share_of_each_phase),
        cmocka_unit_test(a_block_is_found_from_its_first_byte_to_its_last),
        cmocka_unit_test(a_sample_goes_to_the_block_of_its_own_time),
        cmocka_unit_test(like_blocks_in_the_arenas_of_many_threads_keep_their_sites),
        cmocka_unit_test(a_heavier_spot_pushes_out_the_lightest_and_the_same_spot_adds_up),
        cmocka_unit_test(names_are_spelled_as_in_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
