/* A fixed job that uses little of what it allocates: the corner of a matrix, a table with few entries, and
 * buffers with a short text each. The size is the MiB of each of the three, before SCALE. */
#include "harness.h"
#include "random.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ROW = 160000, CORNER = 3200, ENTRIES_A_MIB = 5, TEXT = 3000 };

int main(int argc, char **argv)
{
    size_t mib = SCALE * read_arguments(argc, argv, (struct sizes){100, 4, (size_t)1 << 20}).size;
    size_t bytes = mib << 20, wrong = 0;
    print_problem(1, "3 times %zu MiB, of which about 2%% is used", mib);
    uint64_t state = 1;
    double start = omp_get_wtime();
    char *matrix = allocate(bytes), *table = allocate(bytes), **buffers = allocate(mib * sizeof *buffers);
    for (size_t row = 0; row + ROW <= bytes; row += ROW)
        memset(matrix + row, 1, CORNER);
    for (size_t i = 0; i < ENTRIES_A_MIB * mib; i++)
        table[next_random(&state) % bytes] = 1;
    for (size_t i = 0; i < mib; i++)
        buffers[i] = memset(allocate(1 << 20), (char)i, TEXT);
    start += measure_memory();

    state = 1;
    for (size_t i = 0; i < ENTRIES_A_MIB * mib; i++)
        wrong += table[next_random(&state) % bytes] != 1;
    for (size_t i = 0; i < mib; i++) {
        wrong += buffers[i][TEXT - 1] != (char)i;
        free(buffers[i]);
    }
    free(buffers);
    free(table);
    free(matrix);
    print_figure("time", 1e3 * (omp_get_wtime() - start), "ms");
    return finish(wrong);
}
