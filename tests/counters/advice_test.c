/* Each case starts from a healthy run on a machine with no PMU, and changes one thing. The counts are made
 * up. */
#include "base/text.h"
#include "report/advice.h"
#include "report/counts.h"
#include "report/sample.h"
#include "support/unit.h"

#include <string.h>

static void set_heap(struct pf_report *report, uint64_t large_mib, uint64_t base_mib)
{
    report->region_count = 1;
    report->regions[0] =
        (struct pf_report_region){.kind = PF_REGION_HEAP,
                                  .share_count = 2,
                                  .shares = {{2 * PF_MIB, PF_SOURCE_THP, large_mib * PF_MIB, false},
                                             {4096, PF_SOURCE_BASE, base_mib * PF_MIB, false}}};
    report->usage.peak_bytes = (large_mib + base_mib + 5) * PF_MIB;
}

static struct pf_report *healthy(void)
{
    struct pf_report *report = sample_report();
    report->usage = (struct pf_report_usage){.known = true, .user_ms = 3900, .system_ms = 100};
    set_heap(report, 500, 12);
    return report;
}

static struct pf_report *with_pmu(uint64_t dtlb_per_million, uint64_t itlb_per_million)
{
    struct pf_report *report = healthy();
    report->counters.instructions = (struct pf_report_counter){.available = true, .value = 10000000000};
    report->counters.dtlb_misses =
        (struct pf_report_counter){.available = true, .value = dtlb_per_million * 10000};
    report->counters.itlb_misses =
        (struct pf_report_counter){.available = true, .value = itlb_per_million * 10000};
    return report;
}

static void assert_advice(const struct pf_report *report, const char *kind, const char *words)
{
    struct pf_advice advice = pf_report_advice(report);
    if (strcmp(advice.kind, kind) != 0 || !strstr(advice.message, words))
        fail_msg("not %s with '%s', but %s: %s", kind, words, advice.kind, advice.message);
}

TEST(coverage_speaks_without_a_pmu)
{
    struct pf_report *report = healthy();
    assert_advice(report, "", "");
    set_heap(report, 100, 412);
    assert_advice(report, "coverage", "only 20% of 512.0 MiB");
    report->regions[0].fell_back = true;
    assert_advice(report, "fallback", "the heap did not get");
    set_heap(report, 0, 512);
    report->regions[0].wanted_page_size = 4096;
    assert_advice(report, "base_pages", "--pages auto");
    set_heap(report, 0, 3);
    assert_advice(report, "", "");
}

TEST(memory_outside_the_regions_is_named_unless_its_flag_was_given)
{
    struct pf_report *report = healthy();
    report->settings = (struct pf_report_settings){.known = true, .regions = "heap,bss"};
    report->memory =
        (struct pf_memory_use){.known = true, .anonymous_bytes = PF_GIB, .file_bytes = 9 * PF_GIB};
    assert_advice(report, "", "");
    report->memory.base_bytes[PF_MEMORY_MAPPINGS] = 512 * PF_MIB;
    assert_advice(report, "uncovered", "512.0 MiB of the 1.0 GiB is the program's mappings");
    assert_advice(report, "uncovered", "--regions heap,bss,mmap is");
    report->regions[report->region_count++] =
        (struct pf_report_region){.kind = PF_REGION_MMAP, .thin_bytes = 500 * PF_MIB};
    assert_advice(report, "", "");
    report->region_count--;
    report->settings = (struct pf_report_settings){.known = true, .regions = "heap,bss,mmap"};
    assert_advice(report, "", "");
}

TEST(times_speak_without_a_pmu)
{
    struct pf_report *report = healthy();
    report->usage.system_ms = 2600;
    assert_advice(report, "", "");
    report->counters.page_faults.value = 2000000;
    assert_advice(report, "faults", "40% of the CPU time");
    assert_advice(report, "faults", "try --keep-heap --regions all");
    report->settings = (struct pf_report_settings){true, true, "heap,bss"};
    assert_advice(report, "faults", "try --regions all");
    report->settings = (struct pf_report_settings){true, true, "heap,bss,mmap"};
    assert_advice(report, "", "");

    report = healthy();
    report->tallies.count = 2;
    report->tallies.of[0] = (struct pf_report_tally){.omp_thread = 0, .cpu_us = 2200000};
    report->tallies.of[1] = (struct pf_report_tally){.omp_thread = 1, .cpu_us = 1800000};
    assert_advice(report, "", "");
    report->tallies.of[1].cpu_us = 700000;
    assert_advice(report, "imbalance", "thread 0 worked 2.20 s and the others 0.70 s");
    report->tallies.of[report->tallies.count++] =
        (struct pf_report_tally){.omp_thread = -1, .cpu_us = 1100000};
    assert_advice(report, "", "");
    pf_format(report->notes[0].topic, sizeof report->notes[0].topic, "bind-shared");
    assert_advice(report, "crowded", "took turns");
}

TEST(misses_pick_the_next_step)
{
    assert_advice(with_pmu(20, 5), "few_misses", "DTLB misses are rare (0.020 per 1000 instructions)");
    assert_advice(with_pmu(8000, 5), "dtlb", "--counters sample");
    struct pf_report *report = with_pmu(8000, 2500);
    assert_advice(report, "itlb",
                  "ITLB misses are high (2.50 per 1000 instructions): --regions heap,bss,text");
    report->regions[report->region_count++] = (struct pf_report_region){.kind = PF_REGION_STACK};
    assert_advice(report, "itlb", "--regions heap,bss,text,stack is");
    report->regions[1].kind = PF_REGION_TEXT;
    assert_advice(report, "dtlb", "high (8.00 per");

    report = with_pmu(8000, 5);
    set_heap(report, 8192, 0);
    assert_advice(report, "dtlb", "--pages 1G");
    report->counters.instructions.available = false;
    assert_advice(report, "dtlb", "(20.0 M per CPU second)");

    report = with_pmu(20, 5);
    set_heap(report, 0, 512);
    assert_advice(report, "few_misses", "little left to gain");
}

TEST(walk_cycles_outrank_the_rule_of_thumb)
{
    struct pf_report *report = with_pmu(5000, 0);
    report->counters.cycles = (struct pf_report_counter){.available = true, .value = 1000000};
    report->counters.of[PF_EVENT_WALK_CYCLES] = (struct pf_report_counter){.available = true, .value = 5000};
    assert_advice(report, "few_misses", "");
    report->counters.of[PF_EVENT_WALK_CYCLES].value = 250000;
    assert_advice(report, "dtlb", "high");
    struct pf_report_tally total = pf_report_total_tally(report);
    assert_true(pf_walk_share(&total) == 0.25);
}

TEST(samples_name_the_array)
{
    struct pf_report *report = healthy();
    struct pf_spot_table *table = &report->hot_spots.tables[PF_SAMPLE_TIME];
    *table = (struct pf_spot_table){.sampled = true, .samples = 900, .total = 1000, .data.count = 1};
    table->data.of[0] =
        (struct pf_spot){.kind = PF_SPOT_STATIC, .weight = 810, .bytes = 32 * PF_MIB, .name = "b"};
    assert_advice(report, "hot_data", "81% of the CPU time went to accesses of b: if");
    table->data.of[0].bytes = PF_MIB;
    assert_advice(report, "", "");

    struct pf_spot_table misses = *table;
    misses.data.of[0] = (struct pf_spot){.kind = PF_SPOT_STACK, .weight = 500};
    report = with_pmu(8000, 5);
    report->hot_spots.wanted = true;
    table = memcpy(&report->hot_spots.tables[PF_SAMPLE_DTLB_MISS], &misses, sizeof misses);
    assert_advice(report, "hot_data", "50% of the DTLB misses fell on the stacks: --regions heap,bss,stack");
    table->data.of[0] =
        (struct pf_spot){.kind = PF_SPOT_HEAP, .weight = 500, .bytes = PF_GIB, .source = "grid.c:12"};
    assert_advice(report, "hot_data", "the 1.0 GiB from grid.c:12: if");
    table->samples = 20;
    assert_advice(report, "dtlb", "that the profile lists");
}

TEST(a_team_on_two_nodes_hears_of_migration)
{
    struct pf_report *report = healthy();
    report->migration = (struct pf_report_migration){.state = "off"};
    assert_advice(report, "numa", "--migrate on shows");
    report->binding.threads[1].node = 0;
    assert_advice(report, "", "");
    report->migration = (struct pf_report_migration){
        .state = "asleep", .before = {900, 50, 0}, .after = {900, 97, 0}, .pages_moved = 128};
    assert_advice(report, "numa", "from 50% to 97%");
}

TEST(a_short_run_or_an_empty_report_claims_nothing)
{
    struct pf_report *report = with_pmu(8000, 2500);
    report->usage.user_ms = 10;
    assert_advice(report, "", "");
    memset(report, 0, sizeof *report);
    pf_format(report->regions_unavailable, sizeof report->regions_unavailable, "no /proc");
    assert_string_equal(pf_report_advice(report).message, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_speaks_without_a_pmu),
        cmocka_unit_test(memory_outside_the_regions_is_named_unless_its_flag_was_given),
        cmocka_unit_test(times_speak_without_a_pmu),
        cmocka_unit_test(misses_pick_the_next_step),
        cmocka_unit_test(walk_cycles_outrank_the_rule_of_thumb),
        cmocka_unit_test(samples_name_the_array),
        cmocka_unit_test(a_team_on_two_nodes_hears_of_migration),
        cmocka_unit_test(a_short_run_or_an_empty_report_claims_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
