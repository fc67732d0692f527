/* The page heap: all the arenas, and which of them serves a request.
 *
 * A process starts in the initial arena, 4 MiB of base pages, and takes no large page until it outgrows that.
 * After it, threads that allocate little share an arena. A busy thread gets its own, so that no huge page
 * holds the blocks of two threads and first touch can place it. Huge blocks, from 32 MiB, share one arena, so
 * that any thread can reuse them.
 *
 * A hook, here and in the rest of the heap, is another library's wrapper of munmap, mremap or madvise. MPI
 * libraries have them. Hooks may allocate, so the heap holds no lock while one runs. */
#pragma once

#include "heap/arena.h"
#include "heap/settings.h"

/* Which arena a thread uses. All zeroes to begin with. */
struct pf_arena_binding {
    size_t taken;           /* bytes so far, counting at most 1 MiB a request */
    struct pf_arena *arena; /* NULL until it has one of its own */
};

/* The calls behind pf_heap_setup, pf_heap_keep, pf_heap_has_grown and pf_heap_map_reserve. */
void pf_page_heap_setup(const struct pf_heap_settings *settings);
void pf_page_heap_keep(enum pf_keep_request request, bool on);
bool pf_page_heap_has_grown(void);
void pf_page_heap_map_reserve(void);

/* A span, or NULL. It may release memory, and so run hooks that allocate. */
struct pf_span *pf_page_heap_alloc(struct pf_arena_binding *binding, const struct pf_span_request *wanted);
void pf_page_heap_free(struct pf_span *span);
/* Freeing may run hooks. Where there are any, a span that is freed under a lock waits for this call. */
void pf_page_heap_free_deferred(void);
/* Moves the end of a large span, in place. Returns false if it cannot. */
bool pf_page_heap_resize(struct pf_span *span, size_t size);

/* Whether the span is of an arena that the thread allocates from. */
bool pf_page_heap_is_local(const struct pf_arena_binding *binding, const struct pf_span *span);

/* The thread has ended. */
void pf_page_heap_unbind(struct pf_arena_binding *binding);

/* pf_arena_release and pf_arena_purge, over all arenas. With `only_announced`, just over huge blocks, which
 * hooks were told of when they were freed. */
size_t pf_page_heap_release(uint64_t cutoff_ms, size_t goal, bool only_announced);
size_t pf_page_heap_purge(uint64_t cutoff_ms, size_t goal, size_t thin, bool only_announced);
/* Whether parts of huge pages may go back. They may not from a pool, a reserve, or a size that the user
 * named. */
bool pf_page_heap_may_purge(void);
/* Makes pf_release_check due again when dirty memory next grows, and at any free from `check_from_ms` on. */
void pf_page_heap_rearm(uint64_t check_from_ms);

/* The sums of the arenas' figures; see occupancy.h. It takes no lock. */
struct pf_page_heap_totals {
    size_t used, idle, holes, fresh, refaulted, recycled;
};

struct pf_page_heap_totals pf_page_heap_totals(void);
size_t pf_page_heap_mapped_bytes(void);
