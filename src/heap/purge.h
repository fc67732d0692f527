/* Gives an arena's free memory back to the kernel. Both take what has been free since `cutoff_ms`, until
 * `goal` dirty bytes have gone, and return how many have. The caller holds no lock. */
#pragma once

#include "heap/arena.h"

/* Unmaps whole pages. With a goal of SIZE_MAX, those that were never used go too. */
size_t pf_arena_release(struct pf_arena *arena, uint64_t cutoff_ms, size_t goal);

/* Discards the base pages of free spans, in chunks of which at least `thin` bytes are free. */
size_t pf_arena_purge(struct pf_arena *arena, uint64_t cutoff_ms, size_t goal, size_t thin);
