/* The settings that are tried on machines that the test describes. */
#include "cli/tune/candidates.h"
#include "support/unit.h"

static struct pf_config config;
static struct pf_tune_machine machine;
static struct pf_tune_candidates candidates;
static struct pf_program_traits traits;

/* x86-64 with THP on request, and empty pools. */
static int start_on_x86(void **state)
{
    (void)state;
    config = (struct pf_config){.regions = 1U << PF_REGION_HEAP | 1U << PF_REGION_BSS, .bind = "auto"};
    machine = (struct pf_tune_machine){.nodes = 1, .config = &config};
    machine.sizes =
        (struct pf_page_sizes){.base = 4 * PF_KIB,
                               .pmd = 2 * PF_MIB,
                               .default_hugetlb = 2 * PF_MIB,
                               .thp_count = 2,
                               .thp = {{2 * PF_MIB, PF_THP_MADVISE, true}, {64 * PF_KIB, PF_THP_NEVER, true}},
                               .hugetlb_count = 2,
                               .hugetlb = {PF_GIB, 2 * PF_MIB}};
    traits = (struct pf_program_traits){0};
    candidates = (struct pf_tune_candidates){.count = 1};
    return 0;
}

/* Each setting's values with blanks between, and " | " between settings. */
static void assert_candidates(size_t stage, size_t leader, const char *expected)
{
    char found[512];
    struct pf_text text = PF_TEXT(found);
    if (stage == PF_STAGE_PAGES)
        candidates.count = 1;
    size_t first = candidates.count,
           count = pf_tune_add_candidates(&candidates, &machine, stage, leader, &traits);
    for (size_t i = first; i < first + count; i++) {
        const char *separator = "";
        pf_text_add(&text, "%s", i > first ? " | " : "");
        for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
            if (candidates.of[i].values[id][0]) {
                pf_text_add(&text, "%s%s", separator, candidates.of[i].values[id]);
                separator = " ";
            }
        }
    }
    assert_string_equal(found, expected);
}

TEST(only_pages_that_can_be_had)
{
    assert_candidates(PF_STAGE_PAGES, 0, "auto | base | 2M");
    machine.pool_has_pages[0] = machine.pool_has_pages[1] = true;
    machine.sizes.thp[1].mode = PF_THP_ALWAYS;
    assert_candidates(PF_STAGE_PAGES, 0,
                      "auto | base | 2M | auto,heap=1G auto,heap=hugetlb | 2M hugetlb | 64K");
    machine.sizes.thp_disabled = true;
    assert_candidates(PF_STAGE_PAGES, 0, "2M hugetlb | base | auto,heap=1G auto,heap=hugetlb");
    machine.pool_has_pages[0] = machine.pool_has_pages[1] = false;
    assert_candidates(PF_STAGE_PAGES, 0, "base");
}

TEST(a_hash_mmu_has_hugetlb_for_the_heap_alone)
{
    machine.sizes.sliced = machine.pool_has_pages[1] = true;
    assert_candidates(PF_STAGE_PAGES, 0, "auto | base | 2M | 2M auto,heap=hugetlb");
}

TEST(a_flag_is_not_varied_but_a_config_file_is_overridden)
{
    machine.pool_has_pages[1] = true;
    config.choice[PF_REGION_HEAP].source = PF_SOURCE_HUGETLB;
    assert_candidates(PF_STAGE_PAGES, 0, "auto thp | base | 2M thp | 2M hugetlb");
    machine.fixed = 1U << PF_OPTION_SOURCE;
    assert_candidates(PF_STAGE_PAGES, 0, "2M | base");
    config.choice[PF_REGION_HEAP].source = PF_SOURCE_AUTO;
    machine.fixed = 1U << PF_OPTION_PAGES | 1U << PF_OPTION_REGIONS;
    assert_candidates(PF_STAGE_PAGES, 0, " | hugetlb");
    assert_candidates(PF_STAGE_REGIONS, 1, "");
}

TEST(regions_follow_the_program)
{
    assert_candidates(PF_STAGE_PAGES, 0, "auto | base | 2M");
    assert_candidates(PF_STAGE_REGIONS, 1, "auto all");
    assert_candidates(PF_STAGE_REGIONS, 2, "");
    traits = (struct pf_program_traits){.heap_bytes = PF_GIB, .bss_bytes = 3 * PF_GIB, .team_size = 4};
    assert_candidates(PF_STAGE_REGIONS, 2, "base none | auto,heap=base | auto,bss=base");
    machine.pool_has_pages[0] = true;
    assert_candidates(PF_STAGE_REGIONS, 1, "auto all | auto,heap=base | auto,bss=base | 1G");
}

TEST(bindings_need_a_team_that_the_user_has_not_placed)
{
    assert_candidates(PF_STAGE_PAGES, 0, "auto | base | 2M");
    assert_candidates(PF_STAGE_BINDING, 1, "");
    traits = (struct pf_program_traits){.team_size = 4, .ranks = 2, .policy = "spread"};
    assert_candidates(PF_STAGE_BINDING, 1, "auto none | auto close | auto cores");
    machine.openmp_binds = true;
    assert_candidates(PF_STAGE_BINDING, 1, "");
}

TEST(placements_need_several_nodes)
{
    assert_candidates(PF_STAGE_PAGES, 0, "auto | base | 2M");
    assert_candidates(PF_STAGE_PLACEMENT, 1, "");
    machine.nodes = 2;
    assert_candidates(PF_STAGE_PLACEMENT, 1, "auto interleave | auto on");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_pages_that_can_be_had, start_on_x86),
        cmocka_unit_test_setup(a_hash_mmu_has_hugetlb_for_the_heap_alone, start_on_x86),
        cmocka_unit_test_setup(a_flag_is_not_varied_but_a_config_file_is_overridden, start_on_x86),
        cmocka_unit_test_setup(regions_follow_the_program, start_on_x86),
        cmocka_unit_test_setup(bindings_need_a_team_that_the_user_has_not_placed, start_on_x86),
        cmocka_unit_test_setup(placements_need_several_nodes, start_on_x86),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
