/* A library that is initialised before the shim, as old libpthreads are, and whose fork handler allocates. */
#include <pthread.h>
#include <stdlib.h>

/* pthread_atfork needs this of the start-up files. */
__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;

static void allocate(void)
{
    free(malloc(8 << 20));
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(allocate, allocate, allocate);
}
