#include "cli/pool/plan.h"

#include "support/unit.h"

#include <inttypes.h>

static struct pf_pool_state pool;
static struct pf_cpuset full;

static int empty_pool(void **state)
{
    (void)state;
    pool = (struct pf_pool_state){0};
    full = (struct pf_cpuset){0};
    return 0;
}

static struct pf_node_pool *add_node(int node, uint64_t total, uint64_t free)
{
    pool.pages.total += total;
    pool.pages.free += free;
    pool.nodes[pool.node_count] = (struct pf_node_pool){node, true, {.total = total, .free = free}};
    return &pool.nodes[pool.node_count++];
}

/* The writes, as "NODE=PAGES ...". */
static const char *plan(enum pf_pool_goal goal, uint64_t pages, const char *nodes)
{
    static char buffer[128];
    static struct pf_pool_plan result;
    struct pf_pool_request request = {.goal = goal, .pages = pages};
    if (nodes)
        assert_int_equal(pf_cpuset_parse(pf_slice_of(nodes), &request.nodes), 0);
    pf_pool_plan(&pool, &request, &full, &result);
    struct pf_text text = PF_TEXT(buffer);
    for (size_t i = 0; i < result.count; i++)
        pf_text_add(&text, "%s%d=%" PRIu64, i ? " " : "", result.writes[i].node, result.writes[i].pages);
    return buffer;
}

TEST(spreads_over_nodes_with_gaps)
{
    add_node(0, 0, 0);
    add_node(8, 0, 0);
    add_node(9, 0, 0);
    assert_string_equal(plan(PF_POOL_FREE, 7, NULL), "0=3 8=2 9=2");
    assert_string_equal(plan(PF_POOL_TOTAL, 4, "8-9"), "8=2 9=2");
}

TEST(evens_out_free_pages_and_never_shrinks)
{
    add_node(0, 10, 6);
    add_node(1, 3, 0);
    assert_string_equal(plan(PF_POOL_FREE, 2, NULL), "");
    assert_string_equal(plan(PF_POOL_FREE, 8, NULL), "1=5");
    assert_string_equal(plan(PF_POOL_FREE, 14, NULL), "0=11 1=10");
}

TEST(reserved_pages_are_not_free)
{
    add_node(0, 4, 4);
    add_node(1, 4, 4);
    pool.pages.reserved = 6;
    assert_string_equal(plan(PF_POOL_FREE, 4, NULL), "0=5 1=5");
    assert_string_equal(plan(PF_POOL_FREE, 4, "1"), "1=6");
}

TEST(a_total_grows_first_and_keeps_pages_in_use)
{
    add_node(0, 8, 3);
    add_node(1, 0, 0);
    assert_string_equal(plan(PF_POOL_TOTAL, 8, NULL), "1=3 0=5");
    assert_int_equal(pf_pool_in_use(&pool, &(struct pf_pool_request){0}), 5);
}

TEST(other_nodes_make_up_for_a_full_one)
{
    add_node(0, 1, 1);
    add_node(1, 0, 0);
    pf_cpuset_add(&full, 0);
    assert_string_equal(plan(PF_POOL_FREE, 6, NULL), "1=5");
    assert_string_equal(plan(PF_POOL_TOTAL, 6, NULL), "1=5");
    pf_cpuset_add(&full, 1);
    assert_string_equal(plan(PF_POOL_FREE, 6, NULL), "");
}

TEST(a_node_without_cpus_must_be_named)
{
    add_node(0, 0, 0);
    add_node(1, 0, 0)->has_cpus = false;
    assert_string_equal(plan(PF_POOL_FREE, 4, NULL), "0=4");
    assert_string_equal(plan(PF_POOL_FREE, 4, "1"), "1=4");
}

TEST(a_kernel_without_numa_has_node_0)
{
    add_node(PF_ALL_NODES, 1, 1);
    assert_string_equal(plan(PF_POOL_FREE, 4, "0"), "-1=4");
}

TEST(releases_only_what_is_there)
{
    add_node(0, 0, 0);
    assert_string_equal(plan(PF_POOL_RELEASE, 0, NULL), "");
    add_node(1, 2, 1);
    assert_string_equal(plan(PF_POOL_RELEASE, 0, NULL), "-1=0");
    assert_string_equal(plan(PF_POOL_RELEASE, 0, "0-1"), "1=0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(spreads_over_nodes_with_gaps, empty_pool),
        cmocka_unit_test_setup(evens_out_free_pages_and_never_shrinks, empty_pool),
        cmocka_unit_test_setup(reserved_pages_are_not_free, empty_pool),
        cmocka_unit_test_setup(a_total_grows_first_and_keeps_pages_in_use, empty_pool),
        cmocka_unit_test_setup(other_nodes_make_up_for_a_full_one, empty_pool),
        cmocka_unit_test_setup(a_node_without_cpus_must_be_named, empty_pool),
        cmocka_unit_test_setup(a_kernel_without_numa_has_node_0, empty_pool),
        cmocka_unit_test_setup(releases_only_what_is_there, empty_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
