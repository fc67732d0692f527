/* Where new and reused memory lands. */
#include "nodes.h"
#include "support/cases.h"

#include <pthread.h>

enum { ARRAY_MIB = 32 };
static const size_t array_size = ARRAY_MIB * MIB;
static char static_array[ARRAY_MIB * MIB];

static void touch(char *start, size_t size)
{
    for (size_t at = 0; at < size; at += 4096)
        start[at] = 1;
}

static void show_nodes(const char *name, const char *start, size_t size)
{
    printf("%s_nodes ", name);
    for (size_t at = 0; at < size; at += 2 * MIB)
        printf("%d", node_of(start + at));
    printf("\n");
    for (int node = 0; node < node_count(); node++)
        printf("%s_on_%d %zu\n", name, node, percent_on(start, size, node));
}

/* One thread on node 0 fills an array on the heap, and one in .bss. */
static void arrays(void)
{
    run_on_node(0);
    char *block = must_malloc(array_size);
    touch(block, array_size);
    touch(static_array, array_size);
    show_nodes("heap", block, array_size);
    show_nodes("bss", static_array, array_size);
    figure("heap_large", (size_t)large_percent(view_range(block, array_size)));
    figure("bss_large", (size_t)large_percent(view_range(static_array + 4 * MIB, array_size - 8 * MIB)));
    free(block);
}

/* Allocates on node 0, touches on `node`, and returns the share that is there. */
static size_t use_block(size_t size, int node, bool zeroed)
{
    run_on_node(0);
    char *block = zeroed ? calloc(size, 1) : malloc(size);
    REQUIRE(block);
    run_on_node(node);
    touch(block, size);
    size_t share = percent_on(block, size, node);
    free(block);
    return share;
}

/* Each block has the pages of one that was last used on the other node. */
static void reuse(void)
{
    enum { STEPS = 100 };
    use_block(array_size, 0, false);
    figure("after_buffer", use_block(array_size, 1, false));
    figure("zeroed", use_block(array_size, 0, true));

    /* The heap keeps memory for the next step only once it has come back a few times. */
    for (int step = 0; step < 3; step++)
        free(must_malloc(array_size));
    size_t renewals = 0;
    for (int step = 0; step < STEPS; step++) {
        char *temporary = must_malloc(array_size);
        char *middle = temporary + array_size / 2;
        renewals += node_of(middle) < 0;
        *middle = 1;
        free(temporary);
    }
    figure("renewals", renewals);
    use_block(array_size, 0, false);
    figure("after_steady_reuse", use_block(array_size - MIB, 1, false));
}

enum { SMALL = 64, HANDED_OVER = 100 };
static void *handed_over[HANDED_OVER];

static void *free_and_allocate(void *unused)
{
    size_t reused = 0;
    run_on_node(1);
    free(must_malloc(SMALL));
    for (int i = 0; i < HANDED_OVER; i++) {
        free(handed_over[i]);
        reused += must_malloc(SMALL) == handed_over[i];
    }
    figure("reused", reused);
    return unused;
}

/* A thread frees the small blocks of a thread on another node, and allocates as many. */
static void hand_over(void)
{
    pthread_t thread;
    run_on_node(0);
    for (int i = 0; i < HANDED_OVER; i++)
        handed_over[i] = must_malloc(SMALL);
    REQUIRE(pthread_create(&thread, NULL, free_and_allocate, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(arrays), CASE(reuse), CASE(hand_over), {0}};
    return run_case(cases, argc, argv);
}
