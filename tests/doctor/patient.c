/* Has 64 MiB of .bss. It leaves a file behind if it is run, and prints how much of the array lies in whole,
 * aligned pages of the size that it is given, and how much the kernel has put on large pages. */
#include "solver.h"
#include "support/kernel_view.h"

#include <stdint.h>

static char grid[64 * MIB];

__attribute__((constructor)) static void leave_a_trace(void)
{
    REQUIRE(fopen("was_run", "w"));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && solve() > 0);
    uintptr_t page = strtoul(argv[1], NULL, 10), start = (uintptr_t)grid, end = start + sizeof grid;
    printf("interior %zu\n", (end / page - (start + page - 1) / page) * page);
    for (size_t at = 0; at < sizeof grid; at += 4096)
        ((volatile char *)grid)[at] = 1;
    struct kernel_view view = view_range(grid, sizeof grid);
    printf("thp %zu\nhugetlb %zu\n", view.thp, view.hugetlb);
    return 0;
}
