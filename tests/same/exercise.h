/* What makes the runtime act. */
#pragma once

#include "support/cases.h"

#include <pthread.h>

static inline void *filled(size_t size)
{
    return memset(must_malloc(size), 1, size);
}

static inline int team_size(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}

static inline void *allocate_in_thread(void *unused)
{
    free(filled(MIB));
    return unused;
}

static inline void run_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, allocate_in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* The block that stays gives the worker something to look at for good. */
static inline void employ_worker(void)
{
    static char *thin;
    thin = must_malloc(128 * MIB);
    thin[100 * MIB] = 1;
    free(filled(48 * MIB));
}
