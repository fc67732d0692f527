/* A library that is opened with RTLD_DEEPBIND, or whose constructor waits for others. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *plugin_exchange(void *given, size_t size);

/* Frees what libc and the caller allocated, and returns a block for the caller to free. */
void *plugin_exchange(void *given, size_t size)
{
    char *text;
    void *aligned;
    if (asprintf(&text, "%zu", size) < 0 || posix_memalign(&aligned, 256, 1000) != 0)
        abort();
    free(text);
    text = realloc(strdup("moved"), 100000);
    if (!text || strcmp(text, "moved") != 0 || (given && malloc_usable_size(given) < 10))
        abort();
    free(text);
    free(aligned);
    free(given);
    return calloc(1, size);
}

static void *nothing(void *block)
{
    free(block);
    return NULL;
}

static void *start_another(void *unused)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, nothing, malloc(8 << 20)) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    return unused;
}

__attribute__((weak)) void in_plugins_constructor(void);

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    if (in_plugins_constructor)
        in_plugins_constructor();
    if (getenv("PLUGIN_THREADS") && pthread_create(&thread, NULL, start_another, NULL) == 0)
        pthread_join(thread, NULL);
}
