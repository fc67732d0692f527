/* A fixed job that fragments the heap: phases of growing block sizes, each of which leaves one block in fifty
 * behind, and the large ones cut to a tenth. The size is the MiB of a phase, before SCALE. */
#include "harness.h"
#include "random.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct survivor {
    struct survivor *next;
    size_t size;
};

/* Returns how many blocks had lost their contents. */
static size_t run_phase(size_t size, size_t bytes, struct survivor **survivors, uint64_t *state)
{
    size_t count = bytes / size + 1, wrong = 0;
    struct survivor **blocks = allocate(count * sizeof(struct survivor *));
    for (size_t i = 0; i < count; i++)
        *(blocks[i] = memset(allocate(size), 1, size)) = (struct survivor){NULL, i};
    for (size_t i = 0; i < count; i++) {
        wrong += blocks[i]->size != i;
        if (random_below(state, 50) || wrong) {
            free(blocks[i]);
            continue;
        }
        size_t kept = size > 100000 ? size / 10 : size;
        struct survivor *block = reallocate(blocks[i], kept);
        *block = (struct survivor){*survivors, kept};
        *survivors = block;
    }
    free(blocks);
    return wrong;
}

int main(int argc, char **argv)
{
    size_t mib = SCALE * read_arguments(argc, argv, (struct sizes){50, 1, (size_t)1 << 20}).size, wrong = 0;
    print_problem(1, "8 phases of %zu MiB", mib);
    struct survivor *survivors = NULL;
    uint64_t state = 1;
    double start = omp_get_wtime();
    for (size_t size = 64; size <= 1 << 20; size *= 4)
        wrong += run_phase(size, mib << 20, &survivors, &state);
    start += measure_memory();
    for (struct survivor *next; survivors; survivors = next) {
        next = survivors->next;
        wrong += ((char *)survivors)[survivors->size - 1] != 1;
        free(survivors);
    }
    print_figure("time", 1e3 * (omp_get_wtime() - start), "ms");
    return finish(wrong);
}
