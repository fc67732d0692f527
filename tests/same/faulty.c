/* For the debugging tools. With an argument, it leaks, overruns a block and unlocks a mutex that it does not
 * hold. A data race would not do: ThreadSanitizer misses one in about 1% of runs. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int shared;

static void *count(void *unused)
{
    shared++;
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    char *volatile block = calloc(5 << 20, 1);
    pthread_create(&thread, NULL, count, NULL);
    pthread_join(thread, NULL);
    if (argc > 1) {
        for (int i = 0; i < 100; i++)
            block = calloc(10, 1); /* NOLINT(clang-analyzer-unix.Malloc): the leak is meant */
        shared += block[10];
        pthread_mutex_unlock(&mutex);
    }
    free(block);
    return puts("done") < 0;
}
