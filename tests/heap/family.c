/* What glibc promises of the malloc family. It must pass without pagefit too. */
#include "heap_info.h"
#include "support/cases.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>

/* Hidden from the compiler, which would warn of the very calls under test. */
static volatile size_t largest = SIZE_MAX, nothing = 0, odd_alignment = 48;
static void *(*volatile resize)(void *, size_t) = realloc;
static void *(*volatile resize_array)(void *, size_t, size_t) = reallocarray;

#define FAILS_WITH(error, call) (errno = 0, REQUIRE((call) == NULL && errno == (error)))

static void every_size(void)
{
    for (size_t size = 1; size < 80 * MIB; size += size < 40000 ? 7 : size / 3) {
        char *first = must_malloc(size), *second = must_malloc(size);
        size_t usable = malloc_usable_size(first);
        REQUIRE((uintptr_t)first % 16 == 0 && usable >= size &&
                usable <= size + size / 3 + 2 * base_page() + 8192);
        memset(second, 2, size);
        memset(first, 1, usable);
        REQUIRE(second[0] == 2 && second[size - 1] == 2);
        free(first);
        free(second);
        first = calloc(size, 1);
        REQUIRE(first);
        check_zero(first, size);
        free(first);
    }
}

static void zero_and_null(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the case under test */
    void *first = malloc(nothing), *second = calloc(nothing, 8);
    REQUIRE(first && second && first != second);
    REQUIRE(resize(first, 0) == NULL);
    free(second);
    free(NULL);
    REQUIRE(malloc_usable_size(NULL) == 0);
    REQUIRE((first = resize(NULL, 0)) != NULL);
    free(first);
}

static void overflow(void)
{
    char *small = must_malloc(100), *large = must_malloc(MIB);
    fill(small, 100, 1);
    fill(large, MIB, 2);
    const size_t sizes[] = {largest,     largest - 4095, largest / 2 + 1,
                            largest / 2, largest >> 16,  largest >> 17};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        FAILS_WITH(ENOMEM, malloc(sizes[i]));
        FAILS_WITH(ENOMEM, calloc(sizes[i], 1));
        FAILS_WITH(ENOMEM, calloc(sizes[i], sizes[i]));
        FAILS_WITH(ENOMEM, resize(small, sizes[i]));
        FAILS_WITH(ENOMEM, resize(large, sizes[i]));
        FAILS_WITH(ENOMEM, resize_array(small, sizes[i], 4));
        FAILS_WITH(ENOMEM, memalign(4096, sizes[i]));
        FAILS_WITH(ENOMEM, valloc(sizes[i]));
        FAILS_WITH(ENOMEM, pvalloc(sizes[i]));
        void *untouched = small;
        REQUIRE(posix_memalign(&untouched, 64, sizes[i]) == ENOMEM && untouched == small);
    }
    check(small, 100, 1);
    check(large, MIB, 2);
    free(small);
    free(large);
}

static void alignment(void)
{
    const size_t sizes[] = {0, 1, 24, 100, 1000, 4096, 9000, 33000, 3 * MIB};
    for (size_t align = 8; align <= 64 * MIB; align *= 2) {
        for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
            void *blocks[3] = {memalign(align, sizes[i]), aligned_alloc(align, sizes[i])};
            REQUIRE(posix_memalign(&blocks[2], align, sizes[i]) == 0);
            for (int k = 0; k < 3; k++) {
                REQUIRE(blocks[k] && (uintptr_t)blocks[k] % align == 0 &&
                        malloc_usable_size(blocks[k]) >= sizes[i]);
                fill(blocks[k], sizes[i], 3);
                char *grown = resize(blocks[k], 2 * sizes[i] + 1);
                check(grown, sizes[i], 3);
                free(grown);
            }
        }
    }
    void *block = NULL;
    REQUIRE(posix_memalign(&block, 0, 8) == EINVAL && posix_memalign(&block, 4, 8) == EINVAL);
    REQUIRE(posix_memalign(&block, odd_alignment, 8) == EINVAL && !block);
    FAILS_WITH(EINVAL, memalign(largest, 1));
    REQUIRE((block = memalign(odd_alignment, 10)) && (uintptr_t)block % 64 == 0);
    free(block);
    REQUIRE((block = valloc(10)) && (uintptr_t)block % base_page() == 0);
    free(block);
    REQUIRE((block = pvalloc(10)) && (uintptr_t)block % base_page() == 0 &&
            malloc_usable_size(block) >= base_page());
    free(block);
}

static void resizing(void)
{
    char *block = NULL;
    size_t old_size = 0;
    for (size_t size = 1; size < 100 * MIB; old_size = size, size += size / 2 + 1) {
        char *obstacle = must_malloc(size);
        REQUIRE((block = resize(block, size)) != NULL);
        check(block, old_size, 4);
        fill(block, size, 4);
        free(obstacle);
    }
    for (size_t size = old_size; size; size /= 3) {
        REQUIRE((block = resize(block, size)) != NULL);
        check(block, size, 4);
    }
    free(block);
}

static void free_keeps_errno(void)
{
    for (size_t size = 8; size < 200 * MIB; size *= 4) {
        char *block = must_malloc(size);
        errno = EDOM;
        free(block);
        REQUIRE(errno == EDOM);
    }
}

static void strangers(void)
{
    void *(*libc_malloc)(size_t) = (void *(*)(size_t))dlsym(dlopen("libc.so.6", RTLD_NOW), "malloc");
    for (size_t size = 10; size < 20 * MIB; size *= 10) {
        char *block = libc_malloc(size);
        REQUIRE(block && malloc_usable_size(block) >= size);
        fill(block, size, 5);
        REQUIRE((block = resize(block, 2 * size)) != NULL);
        check(block, size, 5);
        free(block);
    }
}

static size_t bytes_in_use(void)
{
    struct heap_info info = heap_info();
    return info.uordblks + info.hblkhd;
}

static void accounting(void)
{
    enum { COUNT = 2000, SIZE = 2000 };
    static char *blocks[COUNT];
    size_t before = bytes_in_use(), asked = (size_t)COUNT * SIZE + 40 * MIB;
    for (int i = 0; i < COUNT; i++)
        blocks[i] = must_malloc(SIZE);
    char *large = must_malloc(40 * MIB);
    REQUIRE(bytes_in_use() - before >= asked && bytes_in_use() - before < asked + MIB);
    for (int i = 0; i < COUNT; i++)
        free(blocks[i]);
    free(large);
    REQUIRE(bytes_in_use() <= before + 16384);
    REQUIRE(mallopt(M_ARENA_MAX, 4) == 1 && mallopt(M_MXFAST, 1 << 20) == 0);
}

int main(void)
{
    void (*const checks[])(void) = {accounting, every_size, zero_and_null,    overflow,
                                    alignment,  resizing,   free_keeps_errno, strangers};
    for (size_t i = 0; i < sizeof checks / sizeof checks[0]; i++)
        checks[i]();
    return 0;
}
