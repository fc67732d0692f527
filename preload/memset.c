/* memset says beforehand what it will fill, which for zeroes nothing can tell afterwards. */
#include "memset.h"

#include "os/dynamic.h"
#include "pages/promotion.h"

#include <string.h>

/* For other libraries' IFUNC resolvers, which run before the shim is relocated. */
static void *set_bytes(void *start, int value, size_t size)
{
    for (volatile char *at = start; size--; at++)
        *at = (char)value;
    return start;
}

static void *(*next_memset)(void *, int, size_t);

void pf_memset_start(void)
{
    next_memset = pf_next_symbol("memset");
}

__attribute__((noinline)) static void *set_slowly(void *start, int value, size_t size)
{
    if (!next_memset)
        return set_bytes(start, value, size);
    pf_promotion_fill(start, size);
    return next_memset(start, value, size);
}

PF_EXPORT void *memset(void *start, int value, size_t size)
{
    return PF_LIKELY(size < 2 * PF_KIB && next_memset) ? next_memset(start, value, size)
                                                       : set_slowly(start, value, size);
}
