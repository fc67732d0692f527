/* For the debugging tools. With an argument, it leaks, overruns a block and races. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int shared;
static atomic_int has_counted;

static void *count(void *unused)
{
    shared++;
    atomic_store_explicit(&has_counted, 1, memory_order_relaxed);
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    char *volatile block = calloc(5 << 20, 1);
    pthread_create(&thread, NULL, count, NULL);
    while (!atomic_load_explicit(&has_counted, memory_order_relaxed))
        sched_yield();
    if (argc > 1) {
        for (int i = 0; i < 100; i++)
            block = calloc(10, 1); /* NOLINT(clang-analyzer-unix.Malloc): the leak is meant */
        shared += block[10];
    }
    pthread_join(thread, NULL);
    free(block);
    return puts("done") < 0;
}
