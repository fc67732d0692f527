/* What first touches cost: new arrays, filled in four ways by all threads. The size is each array's, in MiB.
 */
#include "harness.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum way { BY_STORES, BY_MEMSET, BY_ZEROES, AT_RANDOM, WAYS };
enum { PAGE_WORDS = 512, STEP = 7919 };

static void fill_page(size_t *page, size_t value)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        page[i] = value;
}

static void fill(size_t *words, size_t pages, enum way way)
{
#pragma omp parallel
    {
        size_t threads = (size_t)omp_get_num_threads(), own = (size_t)omp_get_thread_num();
        size_t first = pages * own / threads, end = pages * (own + 1) / threads;
        if (way == BY_MEMSET)
            memset(words + first * PAGE_WORDS, 0, (end - first) * PAGE_WORDS * sizeof *words);
        for (size_t page = first; way != BY_MEMSET && page < end; page++)
            fill_page(words + (way == AT_RANDOM ? page * STEP % pages : page) * PAGE_WORDS, way != BY_ZEROES);
    }
}

int main(int argc, char **argv)
{
    static const char *const names[WAYS] = {"stores", "memset", "zeroes", "random"};
    size_t mib = read_arguments(argc, argv, (struct sizes){512, 8, STEP - 1}).size, pages = mib * 256,
           wrong = 0;
    print_problem(omp_get_max_threads(), "4 arrays of %zu MiB", mib);
    size_t *arrays[WAYS];
    for (enum way way = 0; way < WAYS; way++) {
        double start = omp_get_wtime();
        arrays[way] = allocate(mib << 20);
        fill(arrays[way], pages, way);
        print_figure(names[way], 1e3 * (omp_get_wtime() - start) * 1024 / (double)mib, "ms/GiB");
    }
    measure_memory();
    for (enum way way = 0; way < WAYS; way++) {
        for (size_t page = 0; page < pages; page++)
            wrong += arrays[way][page * PAGE_WORDS] != (way == BY_STORES || way == AT_RANDOM);
        free(arrays[way]);
    }
    return finish(wrong);
}
