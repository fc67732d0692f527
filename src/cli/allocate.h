/* The command's allocations, which end it when memory runs out. */
#pragma once

#include "base/log.h"

#include <stdlib.h>

static inline void *pf_need(void *allocated)
{
    if (!allocated)
        pf_die("out of memory");
    return allocated;
}

/* Zeroed. */
static inline void *pf_allocate(size_t count, size_t size)
{
    return pf_need(calloc(pf_max(count, 1), size));
}
