/* Maps an address and a time to the allocation site of the block that was there. Frees are not recorded: a
 * freed block is superseded by whatever is allocated over it. Nothing here locks or allocates, and the tables
 * have a fixed size. */
#pragma once

#include "base/util.h"

/* Smaller blocks are recorded with this size, since the heap's fast path allocates their neighbours without
 * recording them. */
#define PF_SMALLEST_BLOCK (4 * PF_KIB)

/* Maps the tables, once. Returns false if there is no memory. */
bool pf_blocks_setup(void);

/* Records a block. `site` is not 0. */
void pf_blocks_enter(uintptr_t start, size_t size, unsigned site, uint64_t time_ns);

/* The site, or 0. */
unsigned pf_blocks_site_at(uintptr_t address, uint64_t time_ns);
