/* When things happen: a thread's move, sleeping and waking, the ends of iterations, and the order of a scan.
 */
#include "draw.h"
#include "numa/iterations.h"
#include "numa/scan.h"
#include "numa/sleep.h"
#include "numa/thread_nodes.h"
#include "support/unit.h"

TEST(a_thread_counts_as_moved_only_after_a_long_unbroken_stay)
{
    int moves = 0;
    for (int seed = 0; seed < 300; seed++) {
        draw_from((uint64_t)seed);
        struct pf_thread_node home = {0};
        uint64_t now = 0, arrived = 0, stay = draw(500);
        for (int observation = 0, node = 0, streak = 0; observation < 100; observation++) {
            int next = draw(3) ? node : draw_node(3), before = home.node;
            now += draw(200);
            streak = next == node ? streak + 1 : 1;
            arrived = next == node ? arrived : now;
            node = next;
            bool due = node != before && streak >= 3 && now - arrived >= stay;
            HOLDS(seed, pf_thread_node_observe(&home, node, now, stay) == due);
            HOLDS(seed, home.node == (due ? node : before));
            moves += due;
        }
    }
    assert_true(moves > 1000);
}

TEST(nodes_are_kept_by_thread)
{
    static struct pf_thread_nodes thread_nodes;
    for (int i = 0; i < PF_MAX_TRACKED_THREADS + 10; i++)
        assert_int_equal(pf_thread_nodes_add(&thread_nodes, i * 7919 % 5003, i % 4), i % 4);
    for (int i = 0; i < PF_MAX_TRACKED_THREADS + 10; i++)
        assert_int_equal(pf_thread_nodes_find(&thread_nodes, i * 7919 % 5003),
                         i < PF_MAX_TRACKED_THREADS ? i % 4 : PF_NO_NODE);
    assert_int_equal(pf_thread_nodes_add(&thread_nodes, 0, 2), 2);
    assert_false(pf_thread_node_observe(&thread_nodes.of[0], 2, 0, 0));
    assert_int_equal(pf_thread_nodes_add(&thread_nodes, 0, 3), 2);
    pf_thread_nodes_remove(&thread_nodes, 0);
    assert_int_equal(pf_thread_nodes_find(&thread_nodes, 0), PF_NO_NODE);
    assert_int_equal(pf_thread_nodes_find(&thread_nodes, 7919 % 5003), 1);
}

enum { CELLS = 500 };

/* One round of a program whose references are so often local. Asleep, the engine takes no samples. */
static bool pass(struct pf_sleep *sleep, size_t local_percent, bool changed)
{
    struct pf_round round = {.changed = changed, .visits = CELLS, .cells = CELLS};
    for (; sleep->state != PF_ASLEEP && round.seen.all < 250; round.seen.all++)
        round.seen.local += draw(100) < local_percent;
    return pf_sleep_update(sleep, &round);
}

TEST(a_stable_program_is_hardly_sampled_and_a_change_wakes_it)
{
    for (int seed = 0; seed < 100; seed++) {
        draw_from((uint64_t)seed);
        struct pf_sleep sleep = {0};
        for (int round = 0; round < 50; round++) {
            pass(&sleep, 100, round % 3 == 0);
            HOLDS(seed, sleep.state == PF_AWAKE);
        }
        int sampled = 0, rounds = 0;
        for (int round = 0; round < 1000; round++) {
            HOLDS(seed, !pass(&sleep, 99, false));
            sampled += sleep.state != PF_ASLEEP;
        }
        HOLDS(seed, sampled < 40);
        while (sleep.state != PF_AWAKE && rounds++ < 100)
            pass(&sleep, 75, seed % 2);
        HOLDS(seed, rounds <= (seed % 2 ? 1 : 33));
    }
}

TEST(sleep_waits_for_enough_samples_and_a_whole_scan)
{
    struct pf_sleep shared = {0}, scanning = {0}, idle = {0};
    int rounds = 0;
    for (; shared.state == PF_AWAKE; rounds++)
        pass(&shared, 50, false);
    assert_int_equal(rounds, 32 * CELLS / 250);
    for (rounds = 0; scanning.state == PF_AWAKE; rounds++)
        pf_sleep_update(&scanning, &(struct pf_round){.seen = {999, 999}, .visits = 10, .cells = CELLS});
    assert_int_equal(rounds, CELLS / 10);
    for (rounds = 0; idle.state == PF_AWAKE; rounds++)
        pf_sleep_update(&idle, &(struct pf_round){0});
    assert_int_equal(rounds, 40);
}

TEST(a_cell_with_too_few_samples_puts_off_sleep_for_a_while)
{
    for (int undecided = 0; undecided < 2; undecided++) {
        struct pf_sleep sleep = {0};
        struct pf_round round = {.undecided = undecided, .seen = {97, 100}, .visits = 50, .cells = 50};
        int rounds = 0;
        for (; sleep.state == PF_AWAKE; rounds++)
            pf_sleep_update(&sleep, &round);
        assert_int_equal(rounds, undecided ? 40 : 3);
    }
}

/* After some regions that never come again, a loop of several, of any length. */
TEST(rounds_come_to_follow_whole_iterations)
{
    enum { PERIOD = 250, SET_UP = 5 };
    static const char regions[32];
    for (int seed = 0; seed < 300; seed++) {
        draw_from((uint64_t)seed);
        struct pf_iterations iterations = {0};
        uint64_t now = 1000, last = 0, lengths[20], iteration = 0;
        size_t count = 1 + draw(20), longest = (size_t)2 << seed % 12, anchor = SIZE_MAX, rounds = 0;
        for (size_t i = 0; i < count; i++)
            iteration += lengths[i] = 1 + draw(longest);
        for (size_t i = 0; i < SET_UP; i++)
            pf_iterations_round_is_due(&iterations, &regions[20 + i], now += draw(300), PERIOD);
        for (size_t i = 0; rounds < 40; i = (i + 1) % count) {
            if (!pf_iterations_round_is_due(&iterations, &regions[i], now += lengths[i], PERIOD))
                continue;
            HOLDS(seed, now - last >= PERIOD);
            HOLDS(seed, rounds++ < 12 || (i == anchor && now - last < PERIOD + iteration));
            anchor = i;
            last = now;
        }
    }
}

TEST(each_lap_of_a_scan_visits_every_cell_once)
{
    for (int seed = 0; seed < 600; seed++) {
        draw_from((uint64_t)seed);
        struct pf_scan scan = {0};
        size_t count = 1 + draw(seed < 60 ? 5 : 1000), batch = 1 + draw(count);
        for (uint64_t lap = 0; lap < 2; lap++) {
            bool seen[1000] = {0};
            for (size_t i = 0; i < count; i++) {
                size_t cell = pf_scan_next(&scan, (enum pf_scan_order)(seed % 3), count, batch);
                HOLDS(seed, cell < count && !seen[cell]);
                seen[cell] = true;
            }
            HOLDS(seed, scan.laps == lap + 1);
        }
    }
}

TEST(the_orders_differ)
{
    struct pf_scan sequential = {0}, strided = {0}, random = {0};
    size_t in_upper_half = 0;
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(pf_scan_next(&sequential, PF_SCAN_SEQUENTIAL, 1000, 100), i);
        assert_int_equal(pf_scan_next(&strided, PF_SCAN_STRIDED, 1000, 100), 10 * i);
        in_upper_half += pf_scan_next(&random, PF_SCAN_RANDOM, 1000, 100) >= 500;
    }
    assert_in_range(in_upper_half, 35, 65);
    assert_in_range(pf_scan_next(&sequential, PF_SCAN_SEQUENTIAL, 7, 3), 0, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_counts_as_moved_only_after_a_long_unbroken_stay),
        cmocka_unit_test(nodes_are_kept_by_thread),
        cmocka_unit_test(a_stable_program_is_hardly_sampled_and_a_change_wakes_it),
        cmocka_unit_test(sleep_waits_for_enough_samples_and_a_whole_scan),
        cmocka_unit_test(a_cell_with_too_few_samples_puts_off_sleep_for_a_while),
        cmocka_unit_test(rounds_come_to_follow_whole_iterations),
        cmocka_unit_test(each_lap_of_a_scan_visits_every_cell_once),
        cmocka_unit_test(the_orders_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
