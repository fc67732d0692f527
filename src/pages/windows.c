#include "pages/windows.h"

#include "pages/registry.h"

#include <sys/auxv.h>

/* The windows start at 3/8 of the address space. The kernel puts programs at 2/3, and its own mappings
 * near the top, or near 1/6 or 1/3 when the stack is unlimited. The stack's address lends its randomness.
 * Window 0 lies several of POWER's 1 TiB slices below the rest. */
char *pf_window_gap(unsigned window, size_t size, size_t alignment)
{
    uintptr_t stack = getauxval(AT_RANDOM);
    uintptr_t space = (uintptr_t)1 << pf_min(64 - (size_t)__builtin_clzl(stack), 47);
    uintptr_t first = space / 8 * 3 + (stack >> 12 << 21) % (space / 128);
    return pf_registry_gap(first + (window ? window + 64 : 0) * (space / 2048), size, alignment);
}
