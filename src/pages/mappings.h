/* The program's own anonymous mappings. */
#pragma once

#include "pages/registry.h"

/* Makes the mapping that mmap was asked for, on large pages. Returns NULL if the call is not one for us,
 * or failed, and the kernel should have it as it is. */
void *pf_mapping_make(const struct pf_page_choice *choice, void *address, size_t size, int protection,
                      int flags);

/* After the program has mapped over a range with MAP_FIXED. Plain memory inside a mapping of ours gets the
 * same advice, without which the kernel would keep it apart and on base pages. Anything else is forgotten. */
void pf_mapping_after_fixed(char *start, size_t size, int flags);

/* Before the program unmaps a range. Returns the size to unmap, which is larger if we had
 * rounded the mapping up. */
size_t pf_mapping_before_unmap(char *start, size_t size);

/* Around mremap. The first returns whether the range is a mapping of ours, and stores what it was. */
bool pf_mapping_before_remap(char *start, size_t size, struct pf_range *old);
void pf_mapping_after_remap(const struct pf_range *old, char *start, size_t size);
