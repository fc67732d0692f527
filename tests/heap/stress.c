/* stress ROUNDS: short-lived threads pass blocks of all sizes to each other through a table, while the main
 * thread forks. Every block carries its size and a pattern, so one handed out twice shows. */
#include "heap_info.h"
#include "support/cases.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

enum { SLOTS = 4096, THREADS = 6, STEPS = 8000 };

struct header {
    size_t size;
    unsigned seed;
};

static struct header *_Atomic table[SLOTS];
static pthread_key_t late_key;

static size_t random_size(unsigned *state)
{
    unsigned pick = (unsigned)rand_r(state) % 2000;
    size_t most = pick == 0 ? 12 * MIB : pick < 20 ? MIB / 2 : pick < 200 ? 40000 : 600;
    return sizeof(struct header) + 1 + (size_t)rand_r(state) % most;
}

static struct header *stamp(struct header *block, size_t size, unsigned seed)
{
    REQUIRE(block);
    *block = (struct header){size, seed};
    fill((char *)(block + 1), size - sizeof *block, seed);
    ((char *)block)[size - 1] = mark_at(size - 1 - sizeof *block, seed);
    return block;
}

static void verify(const struct header *block)
{
    check((const char *)(block + 1), block->size - sizeof *block, block->seed);
    REQUIRE(((const char *)block)[block->size - 1] == mark_at(block->size - 1 - sizeof *block, block->seed));
}

static struct header *make(unsigned *state)
{
    size_t size = random_size(state);
    void *block;
    switch (rand_r(state) % 8) {
    case 0:
        REQUIRE((block = calloc(1, size)) != NULL);
        check_zero(block, size);
        break;
    case 1:
        block = memalign((size_t)16 << rand_r(state) % 11, size);
        break;
    default:
        block = malloc(size);
    }
    return stamp(block, size, *state);
}

static struct header *resized(struct header *block, unsigned *state)
{
    size_t size = random_size(state), kept = size < block->size ? size : block->size;
    REQUIRE((block = realloc(block, size)) != NULL);
    check((char *)(block + 1), kept - sizeof *block, block->seed);
    return stamp(block, size, *state);
}

static void step(unsigned *state)
{
    struct header *block = make(state);
    for (int hops = rand_r(state) % 4 ? 1 : 2; block && hops; hops--) {
        block = atomic_exchange(&table[rand_r(state) % SLOTS], block);
        if (block)
            verify(block);
        if (block && hops > 1)
            block = resized(block, state);
    }
    free(block);
}

/* Runs after the allocator's own destructor. */
static void allocate_late(void *value)
{
    unsigned state = (unsigned)(uintptr_t)value;
    for (int i = 0; i < 50; i++)
        step(&state);
}

static void *work(void *seed)
{
    unsigned state = (unsigned)(uintptr_t)seed;
    pthread_setspecific(late_key, seed);
    for (int i = 0; i < STEPS; i++)
        step(&state);
    if (state % 4 == 0)
        malloc_trim(0);
    return NULL;
}

static void fork_and_allocate(unsigned state)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(100);
        for (int i = 0; i < 500; i++) {
            struct header *block = make(&state);
            verify(block);
            free(block);
        }
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    free(must_malloc(1));
    REQUIRE(pthread_key_create(&late_key, allocate_late) == 0);
    for (unsigned round = 1; round <= strtoul(argv[1], NULL, 10); round++) {
        pthread_t threads[THREADS];
        for (uintptr_t i = 0; i < THREADS; i++)
            REQUIRE(pthread_create(&threads[i], NULL, work, (void *)(100 * (uintptr_t)round + i)) == 0);
        fork_and_allocate(round);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < SLOTS; i++) {
        if (table[i])
            verify(table[i]);
        free(table[i]);
    }
    malloc_trim(0);
    figure("left_kib", heap_info().uordblks / 1024);
    return 0;
}
