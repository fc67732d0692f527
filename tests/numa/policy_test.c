/* The competitive criterion, ping-pong prevention and the fall-back, on random machines. */
#include "draw.h"
#include "support/unit.h"

enum { SEEDS = 3000 };

struct problem {
    struct pf_distances machine;
    struct pf_costs costs;
    float load[PF_MAX_NODES], counts[PF_MAX_NODES];
    int nodes, home;
};

static void draw_counts(struct problem *problem)
{
    for (int node = 0; node < problem->nodes; node++)
        problem->counts[node] = draw(3) ? (float)draw(4) : (float)draw(200);
}

static struct problem *draw_problem(int seed)
{
    static struct problem problem;
    draw_from((uint64_t)seed);
    problem.nodes = seed % 100 ? 2 + draw_node(7) : PF_MAX_NODES;
    problem.machine = draw_machine(problem.nodes);
    problem.home = draw_node(problem.nodes);
    for (int node = 0; node < problem.nodes; node++)
        problem.load[node] = draw(2) ? (float)draw(1000) : 0;
    draw_counts(&problem);
    pf_costs_build(&problem.machine, problem.load, &problem.costs);
    return &problem;
}

static void only_from(struct problem *problem, int user, float count)
{
    for (int node = 0; node < problem->nodes; node++)
        problem->counts[node] = node == user ? count : 0;
}

TEST(a_move_goes_to_the_cheapest_allowed_node_and_beats_the_threshold)
{
    int moves = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct problem *p = draw_problem(seed);
        p->costs.allowed &= draw(2) ? UINT64_MAX : draw(SIZE_MAX);
        float threshold = 1 + (float)draw(300) / 100;
        int to = pf_policy_compete(&p->costs, p->counts, p->home, threshold);
        if (to == p->home)
            continue;
        moves++;
        float there = pf_policy_cost(&p->costs, p->counts, to);
        HOLDS(seed, p->costs.allowed >> to & 1);
        HOLDS(seed, pf_policy_cost(&p->costs, p->counts, p->home) > threshold * there);
        for (int node = 0; node < p->nodes; node++)
            HOLDS(seed,
                  !(p->costs.allowed >> node & 1) || pf_policy_cost(&p->costs, p->counts, node) >= there);
        HOLDS(seed, pf_policy_compete(&p->costs, p->counts, to, threshold) == to);
        HOLDS(seed, pf_policy_compete(&p->costs, p->counts, p->home, 1) == to);
    }
    assert_in_range(moves, SEEDS / 5, SEEDS * 4 / 5);
}

TEST(ten_samples_take_a_page_to_its_only_user_and_nine_do_not)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct problem *p = draw_problem(seed);
        int user = draw_node(p->nodes);
        only_from(p, user, 10);
        HOLDS(seed, pf_policy_compete(&p->costs, p->counts, p->home, 1000) == user);
        only_from(p, user, 9);
        HOLDS(seed, pf_policy_compete(&p->costs, p->counts, p->home, 1) == p->home);
    }
}

static const struct pf_distances two_pairs = {
    4, 0xf, {{10, 24, 16, 32}, {24, 10, 32, 16}, {16, 32, 10, 24}, {32, 16, 24, 10}}};

TEST(distance_and_contention_count)
{
    static struct pf_costs costs;
    const float even[] = {1, 1, 1, 1}, all_on_0[] = {1, 0, 0, 0};
    pf_costs_build(&two_pairs, even, &costs);
    const float near_pair[] = {50, 0, 40, 0}, pair_and_visitor[] = {40, 0, 41, 10};
    assert_int_equal(pf_policy_compete(&costs, near_pair, 3, 2), 0);
    assert_int_equal(pf_policy_compete(&costs, near_pair, 2, 2), 2);
    assert_int_equal(pf_policy_compete(&costs, pair_and_visitor, 1, 2), 2);

    const float leaning[] = {300, 500, 0, 0};
    assert_int_equal(pf_policy_compete(&costs, leaning, 0, 2), 0);
    pf_costs_build(&two_pairs, all_on_0, &costs);
    assert_int_equal(pf_policy_compete(&costs, leaning, 0, 2), 1);

    /* A user whose node has no memory for us gets the nearest that has. */
    const float from_1[] = {0, 50, 0, 0};
    costs.allowed = 0xd;
    assert_int_equal(pf_policy_compete(&costs, from_1, 2, 2), 3);
}

TEST(no_counts_move_a_page_beyond_the_bounce_limit)
{
    int pinned = 0;
    for (int seed = 0; seed < SEEDS / 10; seed++) {
        struct problem *p = draw_problem(seed);
        struct pf_migration_tuning tuning = {.threshold = 100 + (unsigned)draw(200),
                                             .bounces = seed % 50 ? 1 + (unsigned)draw(5) : PF_MAX_BOUNCES};
        struct pf_move_history history = {0};
        unsigned moves = 0;
        for (int round = 0; round < 600; round++) {
            only_from(p, draw_node(p->nodes), 100);
            struct pf_decision decision = pf_policy_decide(&p->costs, p->counts, p->home, history, &tuning);
            HOLDS(seed, !decision.pinned || (moves == tuning.bounces && decision.node == p->home));
            pinned += decision.pinned;
            if (decision.node != p->home) {
                pf_move_history_add(&history, p->home);
                p->home = decision.node;
                moves++;
            }
        }
        HOLDS(seed, moves == tuning.bounces);
    }
    assert_true(pinned > SEEDS);
}

TEST(a_page_that_two_nodes_share_equally_seldom_moves_at_all)
{
    static struct pf_costs costs;
    pf_costs_build(&two_pairs, (const float[]){1, 1, 1, 1}, &costs);
    int moves = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        draw_from((uint64_t)seed);
        float counts[4] = {0};
        int home = 0;
        for (int sample = 0; sample < 200 && home == 0; sample++) {
            counts[draw(2)]++;
            home =
                pf_policy_decide(&costs, counts, home, (struct pf_move_history){0}, &PF_TUNING_DEFAULTS).node;
        }
        moves += home != 0;
    }
    assert_in_range(moves, 0, SEEDS / 100);
}

TEST(going_back_needs_twice_the_threshold)
{
    static struct pf_costs costs;
    pf_costs_build(&two_pairs, (const float[]){1, 1, 1, 1}, &costs);
    struct pf_move_history from_0 = {0}, from_2 = {0};
    pf_move_history_add(&from_0, 0);
    pf_move_history_add(&from_2, 2);
    const float thrice[] = {300, 100, 0, 0}, fivefold[] = {500, 100, 0, 0};
    assert_int_equal(pf_policy_decide(&costs, thrice, 1, from_2, &PF_TUNING_DEFAULTS).node, 0);
    assert_int_equal(pf_policy_decide(&costs, thrice, 1, from_0, &PF_TUNING_DEFAULTS).node, 1);
    assert_int_equal(pf_policy_decide(&costs, fivefold, 1, from_0, &PF_TUNING_DEFAULTS).node, 0);
}

TEST(a_page_is_undecided_while_its_few_samples_are_remote)
{
    const float idle[4] = {0}, few[] = {0, 3, 0, 0}, many[] = {0, 30, 0, 0};
    const struct pf_move_history none = {0};
    struct pf_costs costs;
    pf_costs_build(&two_pairs, idle, &costs);
    assert_true(pf_policy_decide(&costs, few, 0, none, &PF_TUNING_DEFAULTS).undecided);
    assert_false(pf_policy_decide(&costs, few, 1, none, &PF_TUNING_DEFAULTS).undecided);
    assert_false(pf_policy_decide(&costs, many, 0, none, &PF_TUNING_DEFAULTS).undecided);
}

TEST(the_fall_back_is_the_nearest_open_node_that_is_an_improvement)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        struct problem *p = draw_problem(seed);
        int wanted = draw_node(p->nodes);
        uint64_t full = draw(SIZE_MAX) | (uint64_t)1 << wanted;
        p->machine.allowed &= ~((uint64_t)1 << draw_node(p->nodes));
        uint64_t open = p->machine.allowed & ~full;
        const uint8_t *distance = p->machine.from[wanted];
        int to = pf_policy_fall_back(&p->machine, full, wanted, p->home);
        HOLDS(seed, to == PF_NO_NODE || (open >> to & 1 && distance[to] < distance[p->home]));
        for (int node = 0; node < p->nodes; node++)
            HOLDS(seed, !(open >> node & 1) || distance[node] >= distance[to == PF_NO_NODE ? p->home : to]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_goes_to_the_cheapest_allowed_node_and_beats_the_threshold),
        cmocka_unit_test(ten_samples_take_a_page_to_its_only_user_and_nine_do_not),
        cmocka_unit_test(distance_and_contention_count),
        cmocka_unit_test(no_counts_move_a_page_beyond_the_bounce_limit),
        cmocka_unit_test(a_page_that_two_nodes_share_equally_seldom_moves_at_all),
        cmocka_unit_test(going_back_needs_twice_the_threshold),
        cmocka_unit_test(a_page_is_undecided_while_its_few_samples_are_remote),
        cmocka_unit_test(the_fall_back_is_the_nearest_open_node_that_is_an_improvement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
