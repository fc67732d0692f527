/* Whenever the page behind a registered address changes, the hooks must have seen it. */
#include "hook_library.h"
#include "support/cases.h"

#include <malloc.h>
#include <sys/mman.h>

static char *registered_block(void)
{
    char *block = must_malloc(64 * MIB);
    fill(block, 64 * MIB, 1);
    hook_register(block + 32 * MIB);
    return block;
}

int main(void)
{
    char *first = registered_block();
    REQUIRE(hook_still_registered());
    free(first);
    malloc_trim(0);
    REQUIRE(!hook_still_registered());

    free(registered_block());
    char *block = calloc(64, MIB);
    REQUIRE(block && !hook_still_registered());
    free(block);

    block = registered_block();
    char *obstacle = must_malloc(64 * MIB);
    REQUIRE((block = realloc(block, 200 * MIB)) && !hook_still_registered());
    check(block, 64 * MIB, 1);
    free(obstacle);
    free(block);

    block = registered_block();
    REQUIRE(mprotect(block + MIB - (uintptr_t)block % base_page(), base_page(), PROT_READ) == 0);
    free(block);
    REQUIRE(!hook_still_registered());
    return 0;
}
