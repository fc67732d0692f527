/* Decides which arena serves a thread.
 *
 * A process starts in the nursery, 4 MiB of base pages, and takes no large page until it outgrows that.
 * After it, threads that allocate little share an arena. A busy thread gets its own, so that no huge page
 * holds the blocks of two threads and first touch can place it. The largest blocks share one arena, so
 * that any thread can reuse them. The callers of these functions hold no arena's lock. */
#pragma once

#include "heap/arena.h"

/* What is known of one thread. All zeroes to begin with. */
struct pf_tenant {
    size_t taken;
    struct pf_arena *arena;
};

/* A span, or NULL. It may release memory, and so run hooks that allocate. */
struct pf_span *pf_spans_take(struct pf_tenant *tenant, const struct pf_shape *shape);
void pf_spans_give(struct pf_span *span);
/* Giving may run hooks, so where there are any, a span that was given under a lock waits for this call. */
void pf_spans_give_postponed(void);
bool pf_spans_resize(struct pf_span *span, size_t size);

/* Whether the thread could have got the span itself, so that it may as well keep it. */
bool pf_spans_is_home(const struct pf_tenant *tenant, const struct pf_span *span);

/* Whether so many threads far outnumber the CPUs. */
bool pf_spans_is_crowd(unsigned threads);

/* The thread has ended. */
void pf_spans_leave(struct pf_tenant *tenant);

/* As in heap/purge.h, over all arenas; or over the memory whose release hooks have been told of. */
size_t pf_spans_release(uint64_t cutoff_ms, size_t goal, bool only_announced);
size_t pf_spans_purge(uint64_t cutoff_ms, size_t goal, size_t thin, bool only_announced);
/* Whether parts of huge pages may go back. They may not from a pool, a reserve, or a size that the user
 * named. */
bool pf_spans_may_purge(void);
/* Has the arenas ask for a review again as their free memory grows, and from that time on. */
void pf_spans_rearm(uint64_t review_ms);

/* The sums of the arenas' figures; see occupancy.h. It takes no lock. */
struct pf_spans_totals {
    size_t used, idle, holes, fresh, tolerated, recycled;
};

struct pf_spans_totals pf_spans_totals(void);
size_t pf_spans_mapped_bytes(void);

void pf_spans_lock_all(void);
void pf_spans_unlock_all(void);
