/* A plug-in for several hosts at once. It frees a block that libc made, and works in a large one of its own.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

/* Each host passes arguments of its own, and takes 0 for success. */
int plugin_init(void);
int plugin_gmk_setup(void);

int plugin_init(void)
{
    enum { SIZE = 12 << 20 };
    char *word = strdup("plug-in"), *block = word ? realloc(word, SIZE) : NULL;
    if (!block)
        abort();
    size_t length = strlen(block);
    memset(block + length, '.', SIZE - length - 1);
    block[SIZE - 1] = '\0';
    printf("%.10s %zu\n", block, strlen(block));
    fflush(stdout);
    free(block);
    return 0;
}

/* But for make. */
int plugin_gmk_setup(void)
{
    return plugin_init() == 0;
}
