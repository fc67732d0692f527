/* The allocator. docs/allocator.md follows a block through its layers.
 *
 * These functions leave errno alone, and know nothing of other allocators. They may be called before
 * pf_heap_setup, and then use the default pages. */
#pragma once

#include "heap/settings.h"

void pf_heap_setup(const struct pf_heap_settings *settings);

/* Whether the heap has outgrown the base pages that it starts on. */
bool pf_heap_has_grown(void);

/* Maps the reserve now. Otherwise that happens when the heap first needs a large page. */
void pf_heap_map_reserve(void);

/* Idle memory is kept for good while there is no more than this. */
void pf_heap_set_trim_threshold(size_t bytes);

/* While any request is on, no page of the heap is replaced, and only pf_heap_trim releases any. */
void pf_heap_keep(enum pf_keep_request request, bool on);

/* Each returns NULL when there is no memory. `alignment` is a power of two. */
void *pf_heap_alloc(size_t size);
void *pf_heap_alloc_zeroed(size_t size);
void *pf_heap_alloc_aligned(size_t size, size_t alignment);

/* Whether any address lies in the heap. */
bool pf_heap_owns(const void *address);

/* These abort, as glibc does, if they can tell that a block of the heap is not live. The first returns false
 * for another allocator's block, and the others must not get one. */
bool pf_heap_free(void *block);
void *pf_heap_resize(void *block, size_t size);
size_t pf_heap_usable_size(const void *block);

/* The program has changed the protection or advice of a range. glibc would unmap a large block when it is
 * freed, so ours gets fresh pages then. It takes no lock. */
void pf_heap_mark_altered(const void *start, size_t size);

/* Widens a range to the whole of the large block that it starts in, if that is at most `limit` bytes. */
void pf_heap_widen_to_block(char **start, char **end, size_t limit);

/* Narrows any range to its first stretch that is not the heap's free memory. Returns false if it has none. */
bool pf_heap_next_in_use(char **start, char **end);

/* Releases all the free pages that it can. Returns whether there were any. */
bool pf_heap_trim(void);

/* Releases what has been free for PF_HEAP_DECAY_MS. The worker does this, or else a later call. */
void pf_heap_decay(void);

struct pf_heap_totals {
    size_t mapped, in_use, idle;
};
struct pf_heap_totals pf_heap_totals(void);

/* Whether the calling thread holds any lock of the heap. */
bool pf_heap_lock_held(void);

/* Around fork: before, and after in the parent and in the child. */
void pf_heap_before_fork(void);
void pf_heap_after_fork_in_parent(void);
void pf_heap_after_fork_in_child(void);
