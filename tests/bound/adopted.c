/* Memory that the program maps itself, and its stacks: on large pages where it is filled, and as usable as
 * before. */
#include "support/cases.h"
#include "support/kernel_view.h"

#include <alloca.h>
#include <omp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE (96 * MIB)

enum { ARENAS = 128 };

static char *map(size_t size)
{
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(start != MAP_FAILED);
    return start;
}

static void touch(volatile char *start, size_t size, size_t step)
{
    for (size_t at = 0; at < size; at += step)
        start[at] = 1;
}

/* Waits for the worker, unless no large page is expected. */
static void show(void)
{
    int tenths = getenv("EXPECT_LARGE") ? 200 : 5;
    while (tenths-- && large_percent(view_process()) < 85)
        usleep(100000);
    show_view(view_process());
}

static void one_mapping(void)
{
    touch(map(SIZE), SIZE, 512);
    show();
}

/* It must still be one mapping, or mremap fails. */
static void remapped(void)
{
    char *start = map(SIZE);
    touch(start, SIZE, 512);
    show();
    start = mremap(start, SIZE, 8 * SIZE, MREMAP_MAYMOVE);
    REQUIRE(start != MAP_FAILED && start[SIZE - 512] == 1 && start[SIZE] == 0);
}

static void refused(void)
{
    char *start = map(SIZE);
    REQUIRE(madvise(start, SIZE, MADV_NOHUGEPAGE) == 0);
    touch(start, SIZE, 512);
    show();
}

static void thin_mapping(void)
{
    touch(map(8 * SIZE), 8 * SIZE, MIB);
    show();
}

/* Each mremap makes pagefit forget what it knew. */
static void thin_and_remapped(void)
{
    size_t size = 8 * SIZE;
    char *start = map(size);
    for (size_t at = 0; at < size; at += 2 * MIB)
        touch(start + at, MIB / 4, 512);
    for (int i = 0; i < 8; i++, size += 2 * MIB) {
        usleep(300000);
        REQUIRE((start = mremap(start, size, size + 2 * MIB, MREMAP_MAYMOVE)) != MAP_FAILED);
    }
    show();
}

static void arenas(void)
{
    char *all[ARENAS];
    for (size_t i = 0; i < ARENAS; i++) {
        all[i] = map(MIB);
        REQUIRE(all[i][0] == 0 && all[i][MIB - 1] == 0);
        touch(all[i], MIB, 512);
    }
    show();
    for (size_t i = 0; i < ARENAS; i += 2) {
        REQUIRE(munmap(all[i], MIB) == 0);
        char *grown = mremap(all[i + 1], MIB, 8 * MIB, MREMAP_MAYMOVE);
        REQUIRE(grown != MAP_FAILED && grown[512] == 1);
        grown[5 * MIB] = 1;
    }
    printf("later_mib %zu\n", view_process().resident / MIB);
}

static void thin_arenas(void)
{
    for (size_t i = 0; i < 8 * (size_t)ARENAS; i++)
        map(MIB)[0] = 1;
    show();
}

static void main_stack(void)
{
    touch(alloca(SIZE), SIZE, 512);
    show();
}

static void worker_stack(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        main_stack();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(one_mapping),       CASE(remapped),    CASE(refused),    CASE(thin_mapping), CASE(arenas),
        CASE(thin_and_remapped), CASE(thin_arenas), CASE(main_stack), CASE(worker_stack), {0}};
    return run_case(cases, argc, argv);
}
