/* All the heap's process-wide mutable state, apart from the two lookup tables in pagemap.h and
 * size_classes.h. The parts are in the order in which their locks are taken, and are named after the
 * files that work on them. All zeroes is the initial state. */
#pragma once

#include "heap/settings.h"
#include "heap/thread_cache.h"

#include <pthread.h>

enum { PF_SPARSE_BINS = 20 };

enum {
    PF_INITIAL_ARENA, /* 4 MiB of base pages */
    PF_SHARED_ARENA,  /* for threads that allocate little */
    PF_HUGE_ARENA,    /* for blocks from 32 MiB up */
    PF_FIRST_THREAD_ARENA,
    PF_MAX_THREAD_ARENAS = 256,
};

/* NOLINTBEGIN(clang-analyzer-optin.performance.Padding): each lock has a cache line of its own */
struct pf_heap {
    struct pf_release_state {
        struct pf_lock lock; /* only ever tried: its holder is releasing memory already */
        atomic_size_t trim_threshold;
        size_t fresh_at_check, fresh_at_reclaim, used_at_reclaim;
        size_t resident_ceiling; /* see watch_growth */
        uint64_t decayed_ms, reclaimed_ms;
    } release;

    struct pf_threads_state {
        _Alignas(
            64) struct pf_lock lock;   /* also guards each cache's `thread`, and is held while reclaiming */
        struct pf_tcache *_Atomic all; /* linked by `next`. It only grows, so readers take no lock */
        struct pf_tcache *spare;
        struct pf_metadata metadata;
        unsigned count; /* of caches in use */
        int process;
        bool has_exit_key;
        pthread_key_t exit_key;
    } threads;

    struct pf_central_state {
        _Alignas(64) struct pf_lock lock;  /* also guards any change of a slab's owner to or from `owner` */
        atomic_bool has_slabs[PF_CLASSES]; /* a hint, read without the lock */
        struct pf_tcache owner;            /* only its slabs are used */
    } central;

    struct pf_sparse_state {
        _Alignas(64) struct pf_lock lock;
        /* By whether a bit is 64 bytes, by `is_purged`, and by the logarithm of the largest gap. */
        struct pf_span *lists[2][2][PF_SPARSE_BINS];
        atomic_uint filled_bins[2]; /* a hint, read without the lock */
        atomic_size_t unused_bytes;
        struct pf_gaps *spare_gaps;
        struct pf_metadata metadata;
        struct pf_tcache owner; /* only its address is used */
    } sparse;

    struct pf_large_state {
        _Alignas(64) atomic_size_t recent_sizes[16]; /* of huge blocks */
        atomic_uint next_size;
    } large;

    struct pf_temporary {
        atomic_size_t size;
        atomic_uint fills;     /* the steps in which a filled block of this size was freed */
        atomic_uint waiting;   /* such blocks that have had no successor yet */
        atomic_bool was_taken; /* one has had, since the last was freed */
        atomic_uint_least64_t freed_ms;
    } temporaries[32];

    struct pf_page_heap_state {
        _Alignas(64) struct pf_lock lock; /* guards changes of `stage`, and the opening of arenas */
        struct pf_heap_settings settings;
        _Atomic enum { PF_HEAP_UNMAPPED, PF_HEAP_SMALL, PF_HEAP_GROWN } stage;
        bool one_arena; /* fixed once the heap has grown */
        atomic_uint keep_requests;
        atomic_uint churning_threads;
        atomic_uint thread_arenas;
        struct pf_arena arenas[PF_FIRST_THREAD_ARENA + PF_MAX_THREAD_ARENAS];
    } page_heap;
};
/* NOLINTEND(clang-analyzer-optin.performance.Padding) */

extern __attribute__((visibility("hidden"))) struct pf_heap pf_heap;

/* The placeholders for a thread that has not allocated yet, and for one that is past its destructors. They
 * stay empty, so every fast path fails on them. */
extern __attribute__((visibility("hidden"))) struct pf_tcache pf_tcache_before_first_use,
    pf_tcache_after_exit;

/* The number of arenas that are open. */
static inline unsigned pf_arena_count(void)
{
    return PF_FIRST_THREAD_ARENA + pf_heap.page_heap.thread_arenas;
}

static inline bool pf_tcache_is_real(const struct pf_tcache *cache)
{
    return cache != &pf_tcache_before_first_use && cache != &pf_tcache_after_exit;
}
