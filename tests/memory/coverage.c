/* coverage KIB: each of 8 OpenMP threads allocates blocks of that size. Prints the worst thread's share. */
#include "support/cases.h"

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    size_t size = strtoul(argv[1], NULL, 10) * 1024, count = size < 8 * MIB ? 8 * MIB / size : 1;
    int worst = 100, threads = 0;
#pragma omp parallel num_threads(8) reduction(min : worst) reduction(+ : threads)
    {
        void **blocks = (void **)must_malloc(count * sizeof *blocks);
        for (size_t i = 0; i < count; i++)
            fill(blocks[i] = must_malloc(size), size, 1);
#pragma omp barrier
        /* After costly passes, as on a crowded machine, the worker rests for longer than one view waits. */
        for (int views = 0; views < 15 && (!views || worst < 90); views++)
            worst = large_percent(view_blocks(blocks, count, size));
        threads = 1;
#pragma omp barrier
        for (size_t i = 0; i < count; i++)
            free(blocks[i]);
        free(blocks);
    }
    REQUIRE(threads == 8);
    figure("large_percent", (size_t)worst);
    return 0;
}
