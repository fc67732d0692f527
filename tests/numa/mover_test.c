/* The mover against a kernel of the test's making, for the failures that a guest does not give at will. */
#include "numa/library.h"
#include "numa/mover.h"
#include "support/fake_root.h"
#include "support/unit.h"

#include <errno.h>
#include <stdio.h>

enum { CELLS = 100, MOST_PAGES = 512, ABSENT = -1 };
#define CELL (2 * PF_MIB)
#define START ((uintptr_t)1 << 40)

/* The kernel's numbers have gaps. */
static const struct pf_nodes nodes = {
    .distances = {4, 0xf, {{10, 24, 16, 32}, {24, 10, 32, 16}, {16, 32, 10, 24}, {32, 16, 24, 10}}},
    .numbers = {0, 1, 4, 5}};

static struct {
    struct cell {
        bool huge, hugetlb, pinned;
        int node[MOST_PAGES];
    } cells[CELLS];
    size_t pool[6]; /* free hugetlb pages */
    size_t calls, addresses;
} kernel;
static struct pf_move moves[CELLS];

static size_t pages_of_cell(void)
{
    return CELL / pf_os_base_page_size();
}

static void put(struct cell *cell, int node)
{
    for (size_t page = 0; page < pages_of_cell(); page++)
        cell->node[page] = node;
}

/* As Linux does, a moving call ends at the first lack of memory, and counts the pages that would not move. */
static long fake_move_pages(int pid, unsigned long count, void **pages, const int *targets, int *status,
                            int flags)
{
    long left = 0;
    assert_true(pid == 0 && !(flags & ~MPOL_MF_MOVE));
    kernel.calls += targets != NULL;
    for (size_t i = 0; i < count; i++) {
        uintptr_t offset = (uintptr_t)pages[i] - START;
        struct cell *cell = &kernel.cells[offset / CELL];
        int *node = &cell->node[offset % CELL / pf_os_base_page_size()];
        status[i] = targets ? targets[i] : *node == ABSENT ? -ENOENT : *node;
        if (!targets)
            continue;
        kernel.addresses++;
        assert_true(!cell->hugetlb || offset % CELL == 0);
        if (cell->hugetlb && !kernel.pool[targets[i]]) {
            errno = ENOMEM;
            return -1;
        }
        kernel.pool[targets[i]] -= cell->hugetlb;
        left += cell->pinned;
        if (!cell->pinned && (cell->huge || cell->hugetlb))
            put(cell, targets[i]);
        else if (!cell->pinned)
            *node = targets[i];
    }
    return left;
}

static void set_free(int number, size_t mib)
{
    char text[128];
    snprintf(text, sizeof text, "Node %d MemTotal: 0 kB\nNode %d MemFree: %zu kB\n", number, number,
             mib << 10);
    fake_file(text, "/sys/devices/system/node/node%d/meminfo", number);
}

/* All cells are on the last node, and are wanted on the first. */
static void prepare(enum pf_source source)
{
    ((struct pf_libnuma *)pf_libnuma())->move_pages = fake_move_pages;
    kernel = (__typeof__(kernel)){0};
    struct pf_backing backing = {source == PF_SOURCE_BASE ? pf_os_base_page_size() : CELL, source};
    for (size_t i = 0; i < CELLS; i++) {
        kernel.cells[i] =
            (struct cell){.huge = source == PF_SOURCE_THP, .hugetlb = source == PF_SOURCE_HUGETLB};
        put(&kernel.cells[i], 5);
        moves[i] = (struct pf_move){.extent = {START + i * CELL, START + (i + 1) * CELL, backing}, .from = 3};
    }
    for (int index = 0; index < 4; index++)
        set_free(nodes.numbers[index], 1000);
}

static size_t cells_on(int number)
{
    size_t found = 0;
    for (size_t i = 0; i < CELLS; i++) {
        bool all = true;
        for (size_t page = 0; page < pages_of_cell(); page++)
            all &= kernel.cells[i].node[page] == number || kernel.cells[i].node[page] == ABSENT;
        found += all;
    }
    return found;
}

TEST(large_pages_go_whole_and_in_batches)
{
    prepare(PF_SOURCE_THP);
    assert_true(pf_mover_run(&nodes, moves, CELLS));
    assert_int_equal(cells_on(0), CELLS);
    assert_int_equal(kernel.addresses, CELLS);
    assert_int_equal(kernel.calls, 2);
    for (size_t i = 0; i < CELLS; i++)
        assert_true(moves[i].arrived && moves[i].pages == 1 && moves[i].bytes == CELL && !moves[i].held_by);
}

TEST(a_thp_range_may_hold_base_pages)
{
    prepare(PF_SOURCE_THP);
    kernel.cells[0].huge = kernel.cells[1].huge = false;
    kernel.cells[1].node[0] = ABSENT;
    kernel.cells[1].node[1] = 0;
    assert_true(pf_mover_run(&nodes, moves, CELLS));
    assert_int_equal(cells_on(0), CELLS);
    assert_int_equal(moves[0].pages, pages_of_cell());
    assert_int_equal(moves[0].bytes, CELL);
    assert_int_equal(moves[1].pages, pages_of_cell() - 2);
}

TEST(only_what_the_kernel_shows_counts_as_moved)
{
    prepare(PF_SOURCE_BASE);
    kernel.cells[7].pinned = true;
    assert_true(pf_mover_run(&nodes, moves, CELLS));
    assert_int_equal(cells_on(0), CELLS - 1);
    assert_true(!moves[7].arrived && !moves[7].pages && moves[7].held_by == PF_HELD_KERNEL);
    assert_true(moves[8].arrived && moves[8].bytes == CELL);
}

TEST(a_full_node_falls_back_to_the_nearest)
{
    for (enum pf_source source = PF_SOURCE_THP; source <= PF_SOURCE_BASE; source++) {
        prepare(source);
        const size_t margin_mib = 32, room[] = {10, 20, 0, 0, 30};
        for (int number = 0; number < 5; number++) {
            kernel.pool[number] = room[number];
            set_free(number, source == PF_SOURCE_HUGETLB ? 0 : margin_mib + 2 * room[number]);
        }
        assert_true(pf_mover_run(&nodes, moves, CELLS));
        assert_true(cells_on(0) == 10 && cells_on(4) == 30 && cells_on(1) == 20 && cells_on(5) == 40);
        assert_true(moves[9].arrived && moves[9].to == 0 && moves[9].held_by == PF_HELD_NONE);
        assert_true(moves[10].arrived && moves[10].to == 2 && moves[10].held_by == PF_HELD_ROOM);
        assert_true(!moves[99].arrived && !moves[99].pages && moves[99].held_by == PF_HELD_ROOM);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_ROOT_TEST(large_pages_go_whole_and_in_batches),
        FAKE_ROOT_TEST(a_thp_range_may_hold_base_pages),
        FAKE_ROOT_TEST(only_what_the_kernel_shows_counts_as_moved),
        FAKE_ROOT_TEST(a_full_node_falls_back_to_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
