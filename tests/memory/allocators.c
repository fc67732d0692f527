/* allocators LIBRARY FUNCTION fills memory from another allocator's malloc: large arrays, and then small
 * objects. */
#include "support/cases.h"

#include <dlfcn.h>

static int percent_of(void *(*allocate)(size_t), size_t size)
{
    enum { SAMPLES = 8 };
    size_t count = 256 * MIB / size;
    void *samples[SAMPLES];
    for (size_t i = 0; i < count; i++) {
        char *block = allocate(size);
        REQUIRE(block);
        fill(block, size, 1);
        samples[i * SAMPLES / count] = block;
    }
    return large_percent(view_blocks(samples, SAMPLES, size));
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    REQUIRE(library);
    void *(*allocate)(size_t) = dlsym(library, argv[2]);
    REQUIRE(allocate);
    figure("arrays_percent", (size_t)percent_of(allocate, 32 * MIB));
    figure("objects_percent", (size_t)percent_of(allocate, 1000));
    return 0;
}
