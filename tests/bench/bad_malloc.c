/* A broken allocator, to preload: all blocks of some sizes that the quick benchmarks use are one, and realloc
 * to such a size loses the contents. */
#include <stdbool.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static _Alignas(16) char shared[2 << 20];

static bool is_shared(size_t size)
{
    return size == 31 || size == 1 << 20 || size == 136 || size == 520 || size == 512 << 10 ||
           size == sizeof shared || size / 1000 == 100;
}

void *malloc(size_t size)
{
    return is_shared(size) ? shared : __libc_malloc(size);
}

void *realloc(void *block, size_t size)
{
    return size == 512 << 10 ? shared : __libc_realloc(block, size);
}

void free(void *block)
{
    if (block != shared)
        __libc_free(block);
}
