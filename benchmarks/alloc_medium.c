/* Each thread replaces blocks that it barely touches, so the allocator's own work is all that is timed:
 * blocks of 33 to 133 KB at random, and then one of 4 MiB. The size is the number of the former that it
 * keeps. */
#include "harness.h"
#include "random.h"

#include <omp.h>
#include <stdlib.h>

enum { PAIRS_BETWEEN_CLOCKS = 1000 };

struct block {
    uint64_t *word;
    uint64_t tag;
};

static size_t replace(struct block *block, size_t bytes, uint64_t tag)
{
    size_t wrong = block->word && *block->word != block->tag;
    free(block->word);
    *block = (struct block){bytes ? allocate(bytes) : NULL, tag};
    if (block->word)
        *block->word = tag;
    return wrong;
}

static size_t time_pairs(const char *name, size_t count, size_t least, size_t most, double limit)
{
    size_t wrong = 0;
    double rate = 0;
#pragma omp parallel reduction(+ : wrong, rate)
    {
        uint64_t state = 1 + (uint64_t)omp_get_thread_num();
        struct block *live = allocate(count * sizeof *live);
        for (size_t i = 0; i < count; i++)
            live[i] = (struct block){0};
#pragma omp barrier
        double start = omp_get_wtime(), seconds, pairs = 0;
        do {
            for (int i = 0; i < PAIRS_BETWEEN_CLOCKS; i++) {
                size_t bytes = least + random_below(&state, most - least + 1);
                struct block *block = &live[random_below(&state, count)];
                wrong += replace(block, bytes, state);
            }
            pairs += PAIRS_BETWEEN_CLOCKS;
        } while ((seconds = omp_get_wtime() - start) < limit);
        rate += pairs / seconds;
        measure_team_memory();
        for (size_t i = 0; i < count; i++)
            wrong += replace(&live[i], 0, 0);
        free(live);
    }
    print_figure(name, 1e-6 * rate, "M/s");
    return wrong;
}

int main(int argc, char **argv)
{
    struct run run = read_arguments(argc, argv, (struct sizes){64, 64, 1 << 20});
    print_problem(omp_get_max_threads(), "%zu live blocks a thread", run.size);
    size_t wrong = time_pairs("mixed", run.size, 33000, 133000, run.seconds / 2);
    return finish(wrong + time_pairs("4M", 1, 4 << 20, 4 << 20, run.seconds / 2));
}
