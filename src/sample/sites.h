/* Allocation sites: the call stacks that allocated blocks. Only the heap's slow paths record them: for every
 * large block, and about once per 4 KiB of new small ones. */
#pragma once

#include "base/hot_spots.h"
#include "sample/objects.h"

#include <stdatomic.h>

enum { PF_SITE_DEPTH = 8, PF_MAX_SITES = 8192 };

struct pf_site {
    enum pf_spot_kind kind;
    bool inferred;
    atomic_size_t largest;
    size_t depth;
    struct pf_place frames[PF_SITE_DEPTH]; /* return addresses, innermost first, without those in runtimes */
};

/* Starts to record. It may load the unwinder. Returns false if there is no memory. */
bool pf_sites_start(void);
void pf_sites_stop(void);

/* Records where `block` was allocated, if recording is on, and returns it. `block` may be NULL. `caller` is
 * the return address of the allocating function. It takes none of pagefit's locks, and leaves errno alone. */
void *pf_site_of_block(enum pf_spot_kind kind, void *block, size_t size, const void *caller);

/* Records the calling thread's stack as a block, if recording is on. */
void pf_sites_record_own_stack(void);

/* The site with a number from pf_blocks_site_at, or NULL. */
const struct pf_site *pf_site(unsigned number);
