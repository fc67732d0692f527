/* A bump allocator for the heap's own structures, outside the heap. Nothing is ever unmapped, so a stale
 * pointer to metadata is safe to read. */
#pragma once

#include "os/vm.h"

/* All zeroes to begin with. The caller provides the lock. */
struct pf_metadata {
    char *next, *end;
};

/* Returns `size` zeroed bytes, or NULL. `size` is the same in every call. */
static inline void *pf_metadata_alloc(struct pf_metadata *from, size_t size)
{
    if (from->next == from->end) {
        size_t bytes = 256 * PF_KIB / size * size;
        char *table = pf_vm_map_table(bytes);
        if (!table)
            return NULL;
        *from = (struct pf_metadata){table, table + bytes};
    }
    from->next += size;
    return from->next - size;
}
