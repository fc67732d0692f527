/* Large pages, by default, for memory that pagefit does not map: the program's own mappings, and its stacks.
 *
 * Advice would split a mapping, and mremap or libc's idea of the main stack would then fail. So most of this
 * memory is only watched, and collapsed where it has been filled. Arenas that are smaller than a huge page,
 * such as CPython's, are laid side by side instead. Nothing here allocates or changes errno. */
#pragma once

#include "pages/registry.h"

void pf_adopt_start(void);
void pf_adopt_after_fork_in_child(void);

/* Whether a region is adopted here and now. Where THP is `always`, the kernel does as much by itself. */
bool pf_adopts(enum pf_region region);

/* Adopts the whole huge pages of a range, unless they are pagefit's already. */
void pf_adopt(enum pf_region region, char *start, size_t size, bool only_watch);

/* Gives up every adopted huge page that a range overlaps, before the range is unmapped or replaced. Returns
 * whether there was any. It takes no lock otherwise. */
bool pf_adopt_release(char *start, size_t size);

/* Before mmap: an arena, or NULL if the kernel should have the call. After it: adopts the new mapping. */
void *pf_adopt_arena(const void *address, size_t size, int protection, int flags);
void pf_adopt_mapping(char *start, size_t size, int protection, int flags);

/* Counts a munmap against the arenas. */
void pf_adopt_count_unmap(size_t size);
