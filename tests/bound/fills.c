/* Memory that is filled gets huge pages, in whatever order, and gets them back when it has lost them. */
#include "usage.h"

#include <sys/prctl.h>

static size_t size;
static char *block;
static char static_block[128 * MIB];

/* Without a call that pagefit could ride on. A plain run has nothing to wait for. */
static void await_huge_pages(void)
{
    for (int i = 0;
         i < 300 && getenv("LD_PRELOAD") && !getenv("NO_WAIT") && large_percent(view_range(block, size)) < 95;
         i++)
        usleep(100000);
    show_view(view_range(block, size));
}

static void by_threads(char value)
{
#pragma omp parallel for
    for (size_t at = 0; at < size; at += 512)
        ((volatile char *)block)[at] = value;
}

static void in_order(void)
{
    by_threads(1);
}

static void with_zeroes(void)
{
    by_threads(0);
}

static void in_static_data(void)
{
    block = static_block;
    size = size < sizeof static_block ? size : sizeof static_block;
    by_threads(1);
}

static void downwards(void)
{
    for (size_t at = size; at; at -= 512)
        ((volatile char *)block)[at - 1] = 1;
}

static void at_random(void)
{
    size_t pages = size / base_page();
    for (size_t i = 0; i < pages; i++)
        block[i * 7919 % pages * base_page()] = 0;
}

static void read_first(void)
{
    for (size_t at = 0; at < size; at += 512)
        ((volatile char *)block)[at] += 1;
}

static void in_small_blocks(void)
{
    free(block);
    static char *last;
    for (size_t bytes = 0; bytes < size; bytes += 200)
        last = filled(200);
    block = last - size / 2;
    size /= 2;
}

static void refused_at_first(void)
{
    REQUIRE(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
    memset(block, 1, size);
    usleep(100000);
    figure("at_first", (size_t)large_percent(view_range(block, size)));
    REQUIRE(prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0) == 0);
}

/* While the child lives, collapsing would copy what the two share. */
static void split_by_fork(void)
{
    int until_closed[2];
    memset(block, 1, size);
    REQUIRE(pipe(until_closed) == 0);
    pid_t child = fork();
    if (child == 0) {
        close(until_closed[1]);
        _exit((int)read(until_closed[0], block, 1));
    }
    store(block, size, 16 * base_page(), 2);
    usleep(500000);
    figure("at_first", (size_t)large_percent(view_range(block, size)));
    if (getenv("ENDS_EARLY"))
        exit(0);
    close(until_closed[1]);
    REQUIRE(status_of(child) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(in_order),   CASE(with_zeroes),     CASE(in_static_data),   CASE(downwards),     CASE(at_random),
        CASE(read_first), CASE(in_small_blocks), CASE(refused_at_first), CASE(split_by_fork), {0}};
    size = (argc > 2 ? strtoul(argv[2], NULL, 10) : 256) * MIB;
    REQUIRE((block = calloc(1, size)));
    int status = run_case(cases, argc, argv);
    figure("faults", page_faults());
    await_huge_pages();
    return status;
}
