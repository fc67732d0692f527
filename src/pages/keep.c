#include "pages/keep.h"

#include <stdatomic.h>

static atomic_bool heap_is_kept;

void pf_pages_keep_heap(bool kept)
{
    heap_is_kept = kept;
}

bool pf_pages_heap_is_kept(void)
{
    return heap_is_kept;
}
