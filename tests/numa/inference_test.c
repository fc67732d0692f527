/* Counting, inference and the policies together, on synthetic samples of programs far larger than a guest. */
#include "draw.h"
#include "numa/infer.h"
#include "support/unit.h"

#define PAGE (2 * PF_MIB)
enum { MOST_PAGES = 65536, MOST_THREADS = 64, SAMPLES_A_ROUND = 62 }; /* of a thread, at the default period */

/* Equal arrays in one area, each divided among the threads. A round is 250 ms. */
static struct program {
    int nodes, threads;
    size_t arrays, pages;
    size_t stray_percent; /* of samples that fall anywhere */
    bool reversed;        /* the threads take the parts in the opposite order */
    size_t cold_array;    /* from 1, or 0 for none */
    int node_of[MOST_THREADS];
    int page_node[MOST_PAGES];
    size_t moves;
    struct pf_thread_nodes thread_nodes;
    struct pf_costs costs;
    struct pf_area area;
} program;

static void begin(int seed, int nodes, int threads, size_t arrays, size_t bytes, bool scattered)
{
    draw_from((uint64_t)seed);
    pf_area_close(&program.area);
    program = (struct program){.nodes = nodes, .threads = threads, .arrays = arrays, .pages = bytes / PAGE};
    for (int thread = 0; thread < threads; thread++)
        program.node_of[thread] = scattered ? thread % nodes : thread * nodes / threads;
    struct pf_distances machine = draw_machine(nodes);
    pf_costs_build(&machine, (const float[PF_MAX_NODES]){0}, &program.costs);
    struct pf_extent extent = {PF_GIB, PF_GIB + bytes, {PAGE, PF_SOURCE_THP}};
    assert_true(pf_area_open(&program.area, extent, nodes));
}

static size_t array_size(void)
{
    return program.pages * PAGE / program.arrays;
}

static int user_of(size_t page)
{
    int part = (int)((page * PAGE + PAGE / 2) % array_size() * (size_t)program.threads / array_size());
    return program.node_of[program.reversed ? program.threads - 1 - part : part];
}

static void place_well(void)
{
    for (size_t page = 0; page < program.pages; page++)
        program.page_node[page] = user_of(page);
}

static size_t local_percent(void)
{
    size_t local = 0;
    for (size_t page = 0; page < program.pages; page++)
        local += program.page_node[page] == user_of(page);
    return 100 * local / pf_max(program.pages, 1);
}

static void sample(int thread)
{
    size_t part = array_size() / (size_t)program.threads, array = draw(program.arrays);
    size_t index = (size_t)(program.reversed ? program.threads - 1 - thread : thread);
    size_t offset = draw(100) < program.stray_percent ? draw(array_size()) : index * part + draw(part);
    int tid = 100 + thread, node = pf_thread_nodes_add(&program.thread_nodes, tid, program.node_of[thread]);
    if (array + 1 != program.cold_array)
        pf_area_count(&program.area, PF_GIB + array * array_size() + offset, node, tid);
}

static void move_thread(int thread, int node)
{
    pf_thread_nodes_note_move(&program.thread_nodes, program.node_of[thread], node);
    program.thread_nodes.of[thread].node = program.node_of[thread] = node;
}

static void decide(void)
{
    struct pf_run_counts run = {0};
    pf_infer(&program.area);
    for (size_t page = 0; page < program.pages; page++) {
        float counts[PF_MAX_NODES];
        struct pf_cell *cell = &program.area.cells[page];
        int *home = &program.page_node[page];
        if (!pf_infer_evidence(&program.area, page, &run, counts))
            continue;
        int to = pf_thread_nodes_decide(&program.thread_nodes, &program.costs, counts, *home, &cell->history,
                                        &PF_TUNING_DEFAULTS)
                     .node;
        if (to != *home) {
            pf_move_history_add(&cell->history, *home);
            *home = to;
            program.moves++;
        }
    }
}

/* Returns in how many a new phase was found. */
static int run_rounds(int rounds)
{
    int phases = 0;
    for (; rounds; rounds--) {
        for (int i = 0; i < program.threads * SAMPLES_A_ROUND; i++)
            sample(i % program.threads);
        phases += pf_area_age(&program.area);
        decide();
    }
    return phases;
}

TEST(one_second_of_samples_places_64_gib)
{
    for (int seed = 0; seed < 5; seed++) {
        begin(seed, 4, 16, 3, 64 * PF_GIB, false);
        assert_int_equal(run_rounds(4), 0);
        print_message("seed %d: %zu%% of %zu pages local after %d samples\n", seed, local_percent(),
                      program.pages, 4 * 16 * SAMPLES_A_ROUND);
        HOLDS(seed, local_percent() >= 98);
        HOLDS(seed, program.moves <= program.pages * 3 / 4 + program.pages / 200);
    }
}

TEST(scattered_threads_and_stray_samples_take_a_few_seconds)
{
    for (int seed = 0; seed < 6; seed++) {
        begin(seed, 2 << seed % 3, 32, 5, 40 * PF_GIB, true);
        program.stray_percent = 3;
        assert_int_equal(run_rounds(12), 0);
        HOLDS(seed, local_percent() >= 92);
    }
}

/* Its parts are from 1 page long to thousands. */
TEST(a_well_placed_program_stays_put)
{
    for (int seed = 0; seed < 60; seed++) {
        int nodes = 2 << seed % 3, threads = nodes + seed % 5 * 3;
        size_t arrays = 1 + (size_t)seed % 7, part = (size_t)1 << seed % 9;
        begin(seed, nodes, threads, arrays, arrays * (size_t)threads * part * PAGE, seed % 2);
        program.stray_percent = (size_t)seed % 4;
        place_well();
        run_rounds(8);
        HOLDS(seed, program.moves * 100 < program.pages);
    }
}

TEST(data_that_all_share_stays_put)
{
    for (int seed = 0; seed < 12; seed++) {
        begin(seed, 2, 8, 1, 16 * PF_MIB << seed, false);
        program.stray_percent = 100;
        run_rounds(12);
        HOLDS(seed, program.moves * 100 <= program.pages);
    }
}

TEST(a_cold_array_does_not_move_with_its_neighbours)
{
    begin(1, 2, 4, 3, 12 * PF_GIB, false);
    for (int thread = 0; thread < 4; thread++)
        program.node_of[thread] = 1;
    program.cold_array = 2;
    run_rounds(4);
    assert_in_range(program.moves, program.pages * 65 / 100, program.pages * 2 / 3);
}

TEST(pages_follow_threads_before_any_new_sample)
{
    for (int seed = 0; seed < 8; seed++) {
        begin(seed, 4, 8, 2, PF_GIB << seed % 6, false);
        place_well();
        run_rounds(8);
        /* More often than a page may bounce. On odd seeds, only every other thread goes. */
        for (int move = 0; move < 5; move++) {
            for (int thread = 0; thread < 8; thread += 1 + seed % 2)
                move_thread(thread, (program.node_of[thread] + 1) % 4);
            decide();
            HOLDS(seed, local_percent() <= 55);
            pf_area_follow_threads(&program.area, &program.thread_nodes);
            decide();
            HOLDS(seed, local_percent() >= 95);
        }
    }
}

/* The first round after a move has too few samples to change any owner, or follows a new phase and has none.
 */
TEST(following_a_thread_is_no_bounce_even_if_the_counts_lag)
{
    for (int seed = 0; seed < 4; seed++) {
        begin(seed, 2, 2, 1, 8 * PF_MIB, false);
        place_well();
        run_rounds(2);
        for (int swap = 0; swap < 8; swap++) {
            if (seed % 2)
                pf_area_forget(&program.area);
            for (int thread = 0; thread < 2; thread++)
                move_thread(thread, !program.node_of[thread]);
            decide();
            run_rounds(4);
            HOLDS(seed, local_percent() == 100);
        }
    }
}

TEST(a_thread_move_exempts_one_page_move_in_the_same_direction)
{
    begin(0, 4, 3, 1, 12 * PF_MIB, false);
    place_well();
    run_rounds(2);
    for (int phase = 0; phase < 10; phase++) {
        /* Threads 0 and 2 trade their parts, while thread 1 goes to and fro. */
        program.reversed = !program.reversed;
        move_thread(1, program.node_of[1] ^ 2);
        run_rounds(4);
        assert_int_equal(program.page_node[2], program.node_of[1]);
    }
    assert_int_equal(program.moves, 4 * PF_TUNING_DEFAULTS.bounces + 2 * 10);
}

TEST(a_page_that_lags_follows_a_thread_there_and_back)
{
    struct pf_migration_tuning once = PF_TUNING_DEFAULTS;
    struct pf_move_history history = {0};
    once.bounces = 1;
    begin(0, 2, 1, 1, PAGE, false);
    move_thread(0, 1);
    move_thread(0, 0);
    for (int turn = 0; turn < 3; turn++) {
        int home = turn % 2;
        float counts[PF_MAX_NODES] = {0};
        counts[!home] = 100;
        assert_int_equal(
            pf_thread_nodes_decide(&program.thread_nodes, &program.costs, counts, home, &history, &once)
                .pinned,
            turn == 2);
        pf_move_history_add(&history, home);
    }
}

TEST(a_new_phase_wipes_the_old_counts)
{
    for (int seed = 0; seed < 4; seed++) {
        begin(seed, 4, 16, 3, 3 * PF_GIB << seed, false);
        place_well();
        assert_int_equal(run_rounds(20), 0);
        program.reversed = true;
        assert_int_equal(run_rounds(5), 1);
        HOLDS(seed, local_percent() >= 97);
    }
}

TEST(a_grown_area_keeps_its_counts)
{
    struct pf_area old, grown;
    float counts[2];
    const struct pf_backing base = {4 * PF_KIB, PF_SOURCE_BASE};
    assert_true(pf_area_open(&old, (struct pf_extent){PF_GIB + 12 * PF_KIB, PF_GIB + 3 * PF_MIB, base}, 2));
    assert_true(pf_area_open(&grown, (struct pf_extent){PF_GIB - PF_MIB, 2 * PF_GIB, base}, 2));
    pf_area_count(&old, old.extent.start, 1, 7);
    pf_area_count(&old, old.extent.end - 1, 0, 7);
    pf_area_inherit(&grown, &old);
    assert_true(pf_area_counts(&grown, pf_area_index(&grown, old.extent.start), counts) == 1 &&
                counts[1] == 1);
    assert_true(pf_area_counts(&grown, pf_area_index(&grown, old.extent.end - 1), counts) == 1 &&
                counts[0] == 1);
    assert_true(pf_area_counts(&grown, pf_area_index(&grown, old.extent.end), counts) == 0);
    assert_int_equal(pf_area_cell(&old, 0).start, old.extent.start);
    assert_int_equal(pf_area_cell(&old, old.cell_count - 1).end, old.extent.end);
    pf_area_close(&old);
    pf_area_close(&grown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_second_of_samples_places_64_gib),
        cmocka_unit_test(scattered_threads_and_stray_samples_take_a_few_seconds),
        cmocka_unit_test(a_well_placed_program_stays_put),
        cmocka_unit_test(data_that_all_share_stays_put),
        cmocka_unit_test(a_cold_array_does_not_move_with_its_neighbours),
        cmocka_unit_test(pages_follow_threads_before_any_new_sample),
        cmocka_unit_test(following_a_thread_is_no_bounce_even_if_the_counts_lag),
        cmocka_unit_test(a_thread_move_exempts_one_page_move_in_the_same_direction),
        cmocka_unit_test(a_page_that_lags_follows_a_thread_there_and_back),
        cmocka_unit_test(a_new_phase_wipes_the_old_counts),
        cmocka_unit_test(a_grown_area_keeps_its_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
