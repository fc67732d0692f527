/* Patterns of touch and allocation that large pages make bigger, unless they are given with care. */
#include "usage.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#define HUGE (2 * MIB)
#define LARGE (400 * MIB)

static double matrix[2500][20000];

static void touch_corner(volatile double (*rows)[20000])
{
#pragma omp parallel for
    for (int i = 0; i < 2500; i++)
        for (int j = 0; j < 400; j++)
            rows[i][j] += i;
}

static void static_corner(void)
{
    touch_corner(matrix);
}

static void corner(void)
{
    touch_corner(calloc(1, sizeof matrix));
}

static void table(void)
{
    volatile char *slots = calloc(1, LARGE);
    for (int i = 0; i < 2000; i++)
        slots[pick(LARGE)] = 1;
}

static void buffers(void)
{
    for (int i = 0; i < 400; i++)
        memset(must_malloc(MIB), 1, 3000);
}

/* Reads make every page present, and take no memory. */
static void read_all_over(void)
{
    volatile char *slots = calloc(1, LARGE);
    for (size_t at = 0; at < LARGE; at += base_page())
        REQUIRE(slots[at] == 0);
    store(slots, LARGE, HUGE, 1);
    usleep(500000);
}

/* Full pages, slowly enough to be noticed, and each followed by nearly empty ones. */
static void lure_with(char value)
{
    char *block = must_malloc(LARGE);
    for (size_t at = 0; at + 8 * HUGE <= LARGE; at += 8 * HUGE) {
        store(block + at, 2 * HUGE, 512, value);
        usleep(10000);
        store(block + at + 2 * HUGE, 6 * HUGE, HUGE, value);
    }
}

static void lure(void)
{
    lure_with(1);
}

static void lure_of_zeroes(void)
{
    lure_with(0);
}

/* The program takes back a part of each huge page that it may have got. */
static void punches_holes(void)
{
    char *block = aligned_alloc(HUGE, LARGE);
    for (size_t at = 0; at < LARGE; at += 8 * HUGE) {
        memset(block + at, 1, 8 * HUGE);
        for (size_t page = 0; page < 8; page++)
            REQUIRE(madvise(block + at + page * HUGE, HUGE - base_page(), MADV_DONTNEED) == 0);
    }
    usleep(500000);
}

static void shrink(void)
{
    for (int i = 0; i < 200; i++) {
        char *a = filled(MIB), *b = filled(MIB);
        REQUIRE(realloc(a, 30000) && realloc(b, 300000));
    }
}

static void grows_thinly(void)
{
    char *blocks[100];
    for (size_t size = MIB / 2; size <= 4 * MIB; size *= 2)
        for (size_t i = 0; i < 100; i++)
            memset(blocks[i] = realloc(size > MIB / 2 ? blocks[i] : NULL, size), 1, 3000);
}

static void *work_then_idle(void *done)
{
    for (size_t size = 16; size <= 32768; size += size / 8 + 16) {
        char *blocks[300];
        size_t count = size > 1000 ? 300000 / size : 300;
        for (size_t i = 0; i < count; i++)
            blocks[i] = filled(size);
        for (size_t i = 0; i < count; i++)
            free(blocks[i]);
    }
    pthread_barrier_wait(done);
    pause();
    return NULL;
}

static void idle_threads(void)
{
    static pthread_barrier_t done;
    pthread_t thread;
    pthread_barrier_init(&done, NULL, 2);
    for (int i = 0; i < 100; i++) {
        REQUIRE(pthread_create(&thread, NULL, work_then_idle, &done) == 0);
        pthread_barrier_wait(&done);
    }
}

/* One in `odds` stays, and is checked when the program ends. */
static void leave_behind(size_t size, size_t bytes, size_t odds)
{
    size_t count = bytes / size;
    char **objects = (char **)must_malloc(count * sizeof *objects), *first = NULL;
    for (size_t i = 0; i < count; i++)
        objects[i] = filled(size);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(objects[i][0] == 1 && objects[i][size - 1] == 1);
        if (pick(odds))
            free(objects[i]);
        else
            first = first ? first : objects[i];
    }
    free(objects);
    REQUIRE(!first || malloc_usable_size(first) >= size);
}

static void survivors(void)
{
    leave_behind(100, 300 * MIB, 2000);
    malloc_trim(0);
}

static void phases(void)
{
    for (size_t size = 64; size <= MIB; size *= 4)
        leave_behind(size, 200 * MIB, 50);
}

/* Just above a class, where rounding wastes the most. */
static void awkward_sizes(void)
{
    static const size_t sizes[] = {260, 1480, 4170, 33000, 49300};
    for (size_t i = 0; i < 5; i++)
        for (size_t bytes = 0; bytes < 120 * MIB; bytes += sizes[i])
            filled(sizes[i]);
}

/* What was freed must not stay beside what comes next. */
static void frees_then_touches(void)
{
    free(filled(sizeof matrix));
    store((char *)matrix, sizeof matrix, 512, 1);
}

/* glibc keeps them until it is told, so the plain run is, and the other only waits. */
static void given_back_in_time(void)
{
    leave_behind(100, 200 * MIB, 2000);
    char *blocks[800];
    for (size_t i = 0; i < 800; i++)
        blocks[i] = filled(MIB / 4);
    for (size_t i = 0; i < 800; i++)
        free(i % 16 ? blocks[i] : NULL);
    if (!getenv("LD_PRELOAD"))
        malloc_trim(0);
    for (int i = 0; i < 300 && resident_kib() > 70 * 1024; i++)
        usleep(100000);
}

/* glibc moves the pages of a block that grows, and never needs room for two. */
static void grows_under_limit(void)
{
    char *block = must_malloc(300 * MIB);
    fill(block, 300 * MIB, 1);
    for (size_t size = 400 * MIB; size <= 600 * MIB; size += 100 * MIB) {
        static char *obstacle;
        obstacle = must_malloc(33 * MIB);
        REQUIRE(obstacle && (block = realloc(block, size)));
        check(block, 300 * MIB, 1);
        block[size - 1] = 1;
    }
    free(block);
    REQUIRE(mmap(NULL, 600 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

/* What memset has covered in a block says nothing of the next one there. */
static void thin_after_memset(void)
{
    free(memset(must_malloc(256 * MIB), 1, 256 * MIB));
    char *block = calloc(256, MIB);
    REQUIRE(block);
    for (char *at = block + 4 * MIB; at < block + 252 * MIB; at += 2 * MIB)
        memset(at - (uintptr_t)at % (2 * MIB) - 2048, 1, 4096);
    filled(256 * MIB);
}

/* Nor do temporaries, or the advice that numpy gives for them. */
static void thin_after_temporaries(void)
{
    for (int i = 0; i < 4; i++) {
        char *block = must_malloc(256 * MIB);
        madvise(block + (-(uintptr_t)block & (base_page() - 1)), 255 * MIB, MADV_HUGEPAGE);
        fill(block, 256 * MIB, 1);
        free(block);
    }
    char *zeroes = calloc(128, MIB);
    REQUIRE(zeroes);
    store(zeroes, 128 * MIB, MIB, 1);
    store(must_malloc(100 * MIB), 100 * MIB, MIB, 1);
    filled(256 * MIB);
}

static void tiny_in_gaps(void)
{
    enum { COUNT = 20000 };
    static char *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = filled(8000);
    for (size_t i = 0; i < COUNT; i++)
        if (i % 30)
            free(blocks[i]);
    malloc_trim(0);
    for (size_t i = 0; i < 7000000; i++)
        *must_malloc(16) = 1;
}

/* Thin and dense at once, for a cgroup's limit. */
static void mixed(void)
{
    char *thin = must_malloc(200 * MIB);
    store(thin, 200 * MIB, MIB, 1);
    for (int i = 0; i < 30; i++)
        memset(must_malloc(MIB), 1, 3000);
    free(filled(60 * MIB));
    store(must_malloc(100 * MIB), 100 * MIB, 2048, 1);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(static_corner),
                                             CASE(corner),
                                             CASE(table),
                                             CASE(buffers),
                                             CASE(read_all_over),
                                             CASE(lure),
                                             CASE(lure_of_zeroes),
                                             CASE(punches_holes),
                                             CASE(shrink),
                                             CASE(grows_thinly),
                                             CASE(idle_threads),
                                             CASE(survivors),
                                             CASE(phases),
                                             CASE(awkward_sizes),
                                             CASE(frees_then_touches),
                                             CASE(given_back_in_time),
                                             CASE(grows_under_limit),
                                             CASE(thin_after_memset),
                                             CASE(thin_after_temporaries),
                                             CASE(tiny_in_gaps),
                                             CASE(mixed),
                                             {0}};
    int status = run_case(cases, argc, argv);
    show_usage();
    figure("space_kib", (size_t)proc_field("/proc/self/status", "VmPeak"));
    return status;
}
