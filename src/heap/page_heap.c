#include "heap/page_heap.h"

#include "base/log.h"
#include "base/text.h"
#include "heap/purge.h"
#include "heap/state.h"
#include "heap/temporaries.h"
#include "os/hooks.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/fallback.h"
#include "pages/keep.h"
#include "pages/pages.h"
#include "pages/promotion.h"

#include <errno.h>

#define INITIAL_BYTES (4 * PF_MIB)
#define BUSY_THREAD_BYTES PF_MIB
#define CHURN_BYTES (64 * PF_MIB)
#define HUGE_BLOCK_BYTES (32 * PF_MIB)

static struct pf_page_heap_state *const heap = &pf_heap.page_heap;
static struct pf_arena *const arenas = pf_heap.page_heap.arenas;

void pf_page_heap_setup(const struct pf_heap_settings *new_settings)
{
    heap->settings = *new_settings;
    for (unsigned i = 0; i < pf_arena_count(); i++)
        arenas[i].choice = heap->settings.choice;
}

void pf_page_heap_keep(enum pf_keep_request request, bool on)
{
    pf_heap_lock(&heap->lock);
    heap->keep_requests = on ? heap->keep_requests | request : heap->keep_requests & ~request;
    pf_pages_keep_heap(heap->keep_requests);
    pf_heap_unlock(&heap->lock);
}

bool pf_page_heap_has_grown(void)
{
    return heap->stage == PF_HEAP_GROWN;
}

static void open_initial_arena(void)
{
    pf_heap_lock(&heap->lock);
    if (heap->stage == PF_HEAP_UNMAPPED) {
        struct pf_range range;
        if (pf_pages_map_small(PF_REGION_HEAP, INITIAL_BYTES, PF_CHUNK, &range) == 0)
            pf_arena_add_permanent(&arenas[PF_INITIAL_ARENA], &range);
        heap->stage = PF_HEAP_SMALL;
    }
    pf_heap_unlock(&heap->lock);
}

/* The initial arena holds some of the program's most used data, so it goes on THP when the heap grows. */
static void promote_initial_arena(struct pf_backing backing)
{
    struct pf_range range = {
        .start = arenas[PF_INITIAL_ARENA].permanent_start, .size = INITIAL_BYTES, .backing = backing};
    if (!range.start || backing.source != PF_SOURCE_THP || backing.page_size > PF_CHUNK)
        return;
    pf_pages_prepare(&range);
    pf_registry_add(&range);
    pf_promotion_expect(range.start, range.size);
    pf_promotion_catch_up(range.start, range.size);
}

static void map_reserve(struct pf_arena *arena)
{
    struct pf_request request = {.region = PF_REGION_HEAP,
                                 .choice = heap->settings.choice,
                                 .size = heap->settings.reserve,
                                 .alignment = PF_CHUNK,
                                 .node = -1};
    struct pf_range range = {.start = pf_pages_hint(arena->window, &request)};
    if (pf_pages_map_at(&request, range.start, &range.size) == 0 || pf_pages_map(&request, &range) == 0)
        pf_arena_add_permanent(arena, &range);
    else
        pf_note(PF_NOTE_FALLBACK, "reserve",
                "there is not the memory to reserve %s, so the heap takes pages as it grows",
                pf_size_word(heap->settings.reserve).text);
}

static void start_growing(void)
{
    pf_heap_lock(&heap->lock);
    if (heap->stage != PF_HEAP_GROWN) {
        struct pf_candidates candidates;
        pf_candidates_for(&heap->settings.choice, &candidates);
        /* Such a page for each thread would be too much, and a reserve is one range. */
        heap->one_arena = heap->settings.reserve || (candidates.list[0].page_size > 32 * PF_MIB &&
                                                     pf_pages_available(candidates.list[0]));
        arenas[PF_SHARED_ARENA].window = 1;
        arenas[PF_HUGE_ARENA].window = PF_ADDRESS_WINDOWS - 1;
        promote_initial_arena(pf_candidates_ordinary(&candidates));
        if (heap->settings.reserve)
            map_reserve(&arenas[PF_HUGE_ARENA]);
        heap->stage = PF_HEAP_GROWN;
    }
    pf_heap_unlock(&heap->lock);
}

void pf_page_heap_map_reserve(void)
{
    if (heap->settings.reserve)
        start_growing();
}

/* The least used arena, or a new one if all are in use and there are not yet two for each CPU. */
static struct pf_arena *own_arena(void)
{
    /* Each takes some 6 MiB of address space for its tables. */
    size_t most = pf_min(pf_min(2 * (size_t)heap->settings.cpus, PF_MAX_THREAD_ARENAS),
                         pf_os_address_limit() / (256 * PF_MIB));
    pf_heap_lock(&heap->lock);
    struct pf_arena *best = &arenas[PF_FIRST_THREAD_ARENA], *end = &arenas[pf_arena_count()];
    for (struct pf_arena *arena = best; arena < end; arena++)
        if (arena->users < best->users)
            best = arena;
    if (best == end || (best->users && pf_arena_count() < PF_FIRST_THREAD_ARENA + most)) {
        best = end;
        best->window = pf_arena_count() - 1;
        best->choice = heap->settings.choice;
        heap->thread_arenas++;
    }
    best->users++;
    pf_heap_unlock(&heap->lock);
    return best;
}

void pf_page_heap_unbind(struct pf_arena_binding *binding)
{
    if (binding->arena)
        binding->arena->users--;
    *binding = (struct pf_arena_binding){0};
}

static struct pf_arena *arena_for(struct pf_arena_binding *binding, size_t size)
{
    if (heap->one_arena || pf_pages_heap_is_kept() || size >= HUGE_BLOCK_BYTES)
        return &arenas[PF_HUGE_ARENA];
    if (binding->taken < BUSY_THREAD_BYTES)
        return &arenas[PF_SHARED_ARENA];
    if (!binding->arena)
        binding->arena = own_arena();
    return binding->arena;
}

bool pf_page_heap_is_local(const struct pf_arena_binding *binding, const struct pf_span *span)
{
    return binding->arena ? span->arena == binding->arena : span->arena < &arenas[PF_FIRST_THREAD_ARENA];
}

/* Records a request, and returns whether the initial arena should serve it. It serves only one thread that
 * has allocated CHURN_BYTES in all: two would contend for its lock, however little they hold. */
static bool is_for_initial_arena(struct pf_arena_binding *binding, size_t size)
{
    size_t before = binding->taken;
    binding->taken += pf_min(size, BUSY_THREAD_BYTES);
    if (size >= PF_CHUNK || heap->settings.skips_initial_arena)
        return false;
    if (heap->stage != PF_HEAP_SMALL)
        return binding->taken < BUSY_THREAD_BYTES && !heap->one_arena;
    return before >= CHURN_BYTES || binding->taken < CHURN_BYTES || !heap->churning_threads++;
}

size_t pf_page_heap_release(uint64_t cutoff_ms, size_t goal, bool only_announced)
{
    size_t released = 0;
    for (unsigned i = PF_SHARED_ARENA; i < pf_arena_count() && released < goal; i++)
        if (!only_announced || (i == PF_HUGE_ARENA && !heap->one_arena))
            released += pf_arena_release(&arenas[i], cutoff_ms, goal == SIZE_MAX ? goal : goal - released);
    return released;
}

bool pf_page_heap_may_purge(void)
{
    return !heap->settings.reserve && !pf_registry_source_bytes(PF_SOURCE_HUGETLB) &&
           (heap->settings.choice.page_size == PF_PAGES_AUTO ||
            heap->settings.choice.page_size == PF_PAGES_BASE);
}

size_t pf_page_heap_purge(uint64_t cutoff_ms, size_t goal, size_t thin, bool only_announced)
{
    size_t purged = 0;
    for (unsigned i = pf_arena_count(); i-- && purged < goal;)
        if (!only_announced || (i == PF_HUGE_ARENA && !heap->one_arena))
            purged += pf_arena_purge(&arenas[i], cutoff_ms, goal - purged, thin);
    return purged;
}

void pf_page_heap_rearm(uint64_t check_from_ms)
{
    for (unsigned i = 0; i < pf_arena_count(); i++) {
        pf_heap_lock(&arenas[i].lock);
        arenas[i].occupancy.dirty_mark = 0;
        arenas[i].check_from_ms = check_from_ms;
        pf_heap_unlock(&arenas[i].lock);
    }
}

/* Free chunks are released before the heap falls back to a smaller page size, and again before it fails. */
static struct pf_span *alloc_from(struct pf_arena *arena, const struct pf_span_request *wanted)
{
    /* With trimming off and no more, glibc would still have unmapped the large blocks. */
    bool may_release = !(heap->keep_requests & ~PF_KEEP_NO_TRIM);
    bool try_exact =
        !heap->keep_requests && pf_registry_source_bytes(PF_SOURCE_HUGETLB) && !pf_fell_back(PF_REGION_HEAP);
    struct pf_span *span = pf_arena_alloc(arena, wanted, try_exact ? PF_GROW_EXACT : PF_GROW_ANY);
    if (span || !may_release)
        return span;
    bool released = pf_page_heap_release(UINT64_MAX, SIZE_MAX, false);
    span = released || try_exact ? pf_arena_alloc(arena, wanted, PF_GROW_ANY) : NULL;
    /* Another arena may have the room. */
    for (unsigned i = 0; i < pf_arena_count() && !span; i++)
        span = pf_arena_alloc(&arenas[i], wanted, PF_GROW_NEVER);
    return span;
}

struct pf_span *pf_page_heap_alloc(struct pf_arena_binding *binding, const struct pf_span_request *wanted)
{
    int saved = errno;
    struct pf_span *span = NULL;
    if (heap->stage == PF_HEAP_UNMAPPED)
        open_initial_arena();
    if (is_for_initial_arena(binding, wanted->size))
        span = pf_arena_alloc(&arenas[PF_INITIAL_ARENA], wanted, PF_GROW_NEVER);
    if (!span) {
        if (heap->stage != PF_HEAP_GROWN)
            start_growing();
        span = alloc_from(arena_for(binding, wanted->size), wanted);
    }
    if (span)
        pf_temporaries_note_alloc(span);
    if (span && span->is_fresh)
        pf_promotion_expect(span->start, span->size);
    errno = saved;
    return span;
}

/* Clears the `altered` bits of a range, and gives it fresh pages if any was set. Returns false if that
 * fails, and the range must not be used again. */
static bool undo_alterations(char *start, char *end)
{
    uint64_t any = 0;
    for (char *at = start, *next; at < end; at = next) {
        struct pf_chunk *chunk = pf_pagemap_chunk(at);
        next = pf_chunk_part_end(at, end);
        for (unsigned word = 0; word < PF_CHUNK_WORDS; word++) {
            if (atomic_load_explicit(&chunk->altered[word], memory_order_relaxed)) {
                uint64_t mask = pf_pagemap_mask(at, next, word);
                any |= atomic_fetch_and(&chunk->altered[word], ~mask) & mask;
            }
        }
    }
    if (!any)
        return true;
    if (pf_pages_reset(start, (size_t)(end - start))) {
        pf_promotion_resume();
        return true;
    }
    pf_pagemap_mark_altered(start, end);
    return false;
}

/* Prepares a range for being freed. Returns false if it must not be used again. Hooks are told of huge blocks
 * now, when glibc would unmap them, so that the worker can release them later without running a hook. */
static bool prepare_to_free(const struct pf_arena *arena, char *start, char *end)
{
    if (start >= end)
        return true;
    if ((size_t)(end - start) >= PF_CHUNK)
        pf_promotion_take_back(start, (size_t)(end - start));
    if (arena == &arenas[PF_HUGE_ARENA] && !heap->one_arena && !pf_pages_heap_is_kept() &&
        pf_hooks_are_present())
        pf_vm_announce(start, (size_t)(end - start));
    return undo_alterations(start, end);
}

void pf_page_heap_free_deferred(void)
{
    for (struct pf_span *span; !pf_thread.locks_held && (span = pf_thread.deferred);) {
        pf_thread.deferred = span->next;
        pf_page_heap_free(span);
    }
}

void pf_page_heap_free(struct pf_span *span)
{
    if (pf_thread.locks_held && pf_hooks_are_present()) {
        span->next = pf_thread.deferred;
        pf_thread.deferred = span;
        return;
    }
    int saved = errno;
    pf_temporaries_note_free(span);
    if (prepare_to_free(span->arena, span->start, pf_span_end(span)))
        pf_arena_free(span);
    pf_thread.release_is_due |= heap->settings.shrinks_at_free;
    errno = saved;
}

bool pf_page_heap_resize(struct pf_span *span, size_t size)
{
    int saved = errno;
    char *old_end = pf_span_end(span);
    bool resized = prepare_to_free(span->arena, span->start + size, old_end) && pf_arena_resize(span, size);
    if (resized && pf_span_end(span) > old_end && span->is_fresh)
        pf_promotion_expect(old_end, (size_t)(pf_span_end(span) - old_end));
    errno = saved;
    return resized;
}

struct pf_page_heap_totals pf_page_heap_totals(void)
{
    struct pf_page_heap_totals totals = {0};
    for (unsigned i = 0; i < pf_arena_count(); i++) {
        const struct pf_occupancy *occupancy = &arenas[i].occupancy;
        totals.used += pf_stat(&occupancy->used);
        totals.idle += pf_stat(&occupancy->idle);
        totals.holes += pf_stat(&occupancy->holes);
        totals.fresh += pf_stat(&occupancy->fresh);
        totals.refaulted += pf_min(pf_stat(&occupancy->refaulted), pf_stat(&occupancy->used) / 4);
        totals.recycled += pf_stat(&occupancy->freed[PF_RECYCLED]);
    }
    return totals;
}

size_t pf_page_heap_mapped_bytes(void)
{
    size_t mapped = 0;
    for (unsigned i = 0; i < pf_arena_count(); i++) {
        pf_heap_lock(&arenas[i].lock);
        mapped += arenas[i].mapped;
        pf_heap_unlock(&arenas[i].lock);
    }
    return mapped;
}
