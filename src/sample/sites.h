/* Where blocks were allocated. The hooks lie on slow paths only. The heap takes one for every large block,
 * and about once for every 4 KiB of fresh small ones. */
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

void pf_sites_record_own_stack(void);

/* The site with a number from pf_blocks_site_at, or NULL. */
const struct pf_site *pf_site(unsigned number);
