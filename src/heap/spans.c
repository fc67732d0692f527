#include "heap/spans.h"

#include "base/log.h"
#include "base/text.h"
#include "heap/heap.h"
#include "heap/purge.h"
#include "os/hooks.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/fallback.h"
#include "pages/keep.h"
#include "pages/pages.h"
#include "pages/promotion.h"

#include <errno.h>

#define NURSERY_SIZE (4 * PF_MIB)
#define BUSY_THREAD_BYTES PF_MIB
#define CHURN_BYTES (64 * PF_MIB)
#define SHARED_BLOCK_BYTES (32 * PF_MIB)

enum { NURSERY, QUIET_THREADS, LARGEST_BLOCKS, FIRST_OWN, MAX_OWN = 256 };

static struct pf_arena arenas[FIRST_OWN + MAX_OWN];
static atomic_uint arena_count = FIRST_OWN;

static struct pf_heap_settings settings;

/* Guards the changes of stage, and the opening of arenas. */
static struct pf_lock stage_lock;
static _Atomic enum { UNBORN, SMALL, GROWN } stage;
static atomic_uint keep_requests;
static bool one_arena; /* fixed once GROWN */

void pf_heap_setup(const struct pf_heap_settings *new_settings)
{
    settings = *new_settings;
    pf_arena_set_page_choice(&settings.choice);
}

void pf_heap_keep(enum pf_keep_request request, bool on)
{
    pf_heap_lock(&stage_lock);
    keep_requests = on ? keep_requests | request : keep_requests & ~request;
    pf_pages_keep_heap(keep_requests);
    pf_heap_unlock(&stage_lock);
}

bool pf_heap_has_grown(void)
{
    return stage == GROWN;
}

static void open_nursery(void)
{
    pf_heap_lock(&stage_lock);
    if (stage == UNBORN) {
        struct pf_range range;
        if (pf_pages_map_small(PF_REGION_HEAP, NURSERY_SIZE, PF_FRAME, &range) == 0)
            pf_arena_stock(&arenas[NURSERY], &range);
        stage = SMALL;
    }
    pf_heap_unlock(&stage_lock);
}

/* What the nursery holds is among the program's most used data, so it follows the rest onto THP. */
static void promote_nursery(struct pf_backing backing)
{
    struct pf_range range = {.start = arenas[NURSERY].kept_start, .size = NURSERY_SIZE, .backing = backing};
    if (!range.start || backing.source != PF_SOURCE_THP || backing.page_size > PF_FRAME)
        return;
    pf_pages_prepare(&range);
    pf_registry_add(&range);
    pf_promotion_expect(range.start, range.size);
    pf_promotion_catch_up(range.start, range.size);
}

static void map_reserve(struct pf_arena *arena)
{
    struct pf_request request = {.region = PF_REGION_HEAP,
                                 .choice = settings.choice,
                                 .size = settings.reserve,
                                 .alignment = PF_FRAME,
                                 .node = -1};
    struct pf_range range = {.start = pf_pages_hint(arena->window, &request)};
    if (pf_pages_map_at(&request, range.start, &range.size) == 0 || pf_pages_map(&request, &range) == 0)
        pf_arena_stock(arena, &range);
    else
        pf_note(PF_NOTE_FALLBACK, "reserve",
                "there is not the memory to reserve %s, so the heap takes pages as it grows",
                pf_size_word(settings.reserve).text);
}

static void grow_up(void)
{
    pf_heap_lock(&stage_lock);
    if (stage != GROWN) {
        struct pf_candidates candidates;
        pf_candidates_for(&settings.choice, &candidates);
        /* A page each is too much when pages are this large, and a reserve is one range. */
        one_arena = settings.reserve ||
                    (candidates.list[0].page_size > 32 * PF_MIB && pf_pages_available(candidates.list[0]));
        arenas[QUIET_THREADS].window = 1;
        arenas[LARGEST_BLOCKS].window = PF_ADDRESS_WINDOWS - 1;
        promote_nursery(pf_candidates_ordinary(&candidates));
        if (settings.reserve)
            map_reserve(&arenas[LARGEST_BLOCKS]);
        stage = GROWN;
    }
    pf_heap_unlock(&stage_lock);
}

void pf_heap_map_reserve(void)
{
    if (settings.reserve)
        grow_up();
}

/* The least used arena, or a new one if all are in use and there are not yet two for each CPU. */
static struct pf_arena *own_arena(void)
{
    /* Each takes some 6 MiB of address space for its tables. */
    size_t most = pf_min(pf_min(2 * (size_t)settings.cpus, MAX_OWN), pf_os_address_limit() / (256 * PF_MIB));
    pf_heap_lock(&stage_lock);
    struct pf_arena *best = &arenas[FIRST_OWN], *end = &arenas[arena_count];
    for (struct pf_arena *arena = best; arena < end; arena++)
        if (arena->users < best->users)
            best = arena;
    if (best == end || (best->users && arena_count < FIRST_OWN + most)) {
        best = end;
        best->window = arena_count++ - 1;
    }
    best->users++;
    pf_heap_unlock(&stage_lock);
    return best;
}

void pf_spans_leave(struct pf_tenant *tenant)
{
    if (tenant->arena)
        tenant->arena->users--;
    *tenant = (struct pf_tenant){0};
}

static struct pf_arena *arena_for(struct pf_tenant *tenant, size_t size)
{
    if (one_arena || pf_pages_heap_is_kept() || size >= SHARED_BLOCK_BYTES)
        return &arenas[LARGEST_BLOCKS];
    if (tenant->taken < BUSY_THREAD_BYTES)
        return &arenas[QUIET_THREADS];
    if (!tenant->arena)
        tenant->arena = own_arena();
    return tenant->arena;
}

bool pf_spans_is_home(const struct pf_tenant *tenant, const struct pf_span *span)
{
    return tenant->arena ? span->arena == tenant->arena : span->arena < &arenas[FIRST_OWN];
}

bool pf_spans_is_crowd(unsigned threads)
{
    return threads > 16 + 4 * settings.cpus;
}

/* Records a request, and returns whether the nursery should serve it. Two threads that keep coming back would
 * queue for its lock, however little they hold. */
static bool is_for_nursery(struct pf_tenant *tenant, size_t size)
{
    static atomic_uint churning;
    size_t before = tenant->taken;
    tenant->taken += pf_min(size, BUSY_THREAD_BYTES);
    if (size >= PF_FRAME)
        return false;
    if (stage != SMALL)
        return tenant->taken < BUSY_THREAD_BYTES && !one_arena;
    return before >= CHURN_BYTES || tenant->taken < CHURN_BYTES || !churning++;
}

size_t pf_spans_release(uint64_t cutoff_ms, size_t goal, bool only_announced)
{
    size_t released = 0;
    for (unsigned i = QUIET_THREADS; i < arena_count && released < goal; i++)
        if (!only_announced || (i == LARGEST_BLOCKS && !one_arena))
            released += pf_arena_release(&arenas[i], cutoff_ms, goal == SIZE_MAX ? goal : goal - released);
    return released;
}

bool pf_spans_may_purge(void)
{
    return !settings.reserve && !pf_registry_source_bytes(PF_SOURCE_HUGETLB) &&
           (settings.choice.page_size == PF_PAGES_AUTO || settings.choice.page_size == PF_PAGES_BASE);
}

size_t pf_spans_purge(uint64_t cutoff_ms, size_t goal, size_t thin, bool only_announced)
{
    size_t purged = 0;
    for (unsigned i = arena_count; i-- && purged < goal;)
        if (!only_announced || (i == LARGEST_BLOCKS && !one_arena))
            purged += pf_arena_purge(&arenas[i], cutoff_ms, goal - purged, thin);
    return purged;
}

void pf_spans_rearm(uint64_t review_ms)
{
    pf_arenas_review_ms = review_ms;
    for (unsigned i = 0; i < arena_count; i++) {
        pf_heap_lock(&arenas[i].lock);
        arenas[i].occupancy.dirty_mark = 0;
        pf_heap_unlock(&arenas[i].lock);
    }
}

/* Idle pages go back before the heap settles for worse ones, and again before it gives up. */
static struct pf_span *take_from(struct pf_arena *arena, const struct pf_shape *shape)
{
    /* With trimming off and no more, glibc would still have unmapped the large blocks. */
    bool may_release = !(keep_requests & ~PF_KEEP_NO_TRIM);
    bool try_exact =
        !keep_requests && pf_registry_source_bytes(PF_SOURCE_HUGETLB) && !pf_fell_back(PF_REGION_HEAP);
    struct pf_span *span = pf_arena_take(arena, shape, try_exact ? PF_GROW_EXACT : PF_GROW_ANY);
    if (span || !may_release)
        return span;
    bool released = pf_spans_release(UINT64_MAX, SIZE_MAX, false);
    span = released || try_exact ? pf_arena_take(arena, shape, PF_GROW_ANY) : NULL;
    /* Another arena may have the room. */
    for (unsigned i = 0; i < arena_count && !span; i++)
        span = pf_arena_take(&arenas[i], shape, PF_GROW_NEVER);
    return span;
}

struct pf_span *pf_spans_take(struct pf_tenant *tenant, const struct pf_shape *shape)
{
    int saved = errno;
    struct pf_span *span = NULL;
    if (stage == UNBORN)
        open_nursery();
    if (is_for_nursery(tenant, shape->size))
        span = pf_arena_take(&arenas[NURSERY], shape, PF_GROW_NEVER);
    if (!span) {
        if (stage != GROWN)
            grow_up();
        span = take_from(arena_for(tenant, shape->size), shape);
    }
    if (span && span->is_fresh)
        pf_promotion_expect(span->start, span->size);
    errno = saved;
    return span;
}

/* Takes the marks off a range, and gives it fresh pages if it had any. Returns false if it must not be
 * used again. */
static bool undo_alterations(char *start, char *end)
{
    uint64_t any = 0;
    for (char *at = start, *next; at < end; at = next) {
        struct pf_frame *frame = pf_map_frame(at);
        next = pf_frame_part_end(at, end);
        for (unsigned word = 0; word < PF_FRAME_WORDS; word++) {
            if (atomic_load_explicit(&frame->altered[word], memory_order_relaxed)) {
                uint64_t mask = pf_map_mask(at, next, word);
                any |= atomic_fetch_and(&frame->altered[word], ~mask) & mask;
            }
        }
    }
    if (!any)
        return true;
    if (pf_pages_reset(start, (size_t)(end - start))) {
        pf_promotion_resume();
        return true;
    }
    pf_heap_mark_altered(start, (size_t)(end - start));
    return false;
}

/* Returns false if the range must not be used again. Hooks hear of the largest blocks now, when glibc would
 * unmap them, so that the worker can release them later. */
static bool take_back(const struct pf_arena *arena, char *start, char *end)
{
    if (start >= end)
        return true;
    if ((size_t)(end - start) >= PF_FRAME)
        pf_promotion_take_back(start, (size_t)(end - start));
    if (arena == &arenas[LARGEST_BLOCKS] && !one_arena && !pf_pages_heap_is_kept() && pf_hooks_are_present())
        pf_vm_announce(start, (size_t)(end - start));
    return undo_alterations(start, end);
}

static PF_THREAD_LOCAL struct pf_span *postponed;

void pf_spans_give_postponed(void)
{
    for (struct pf_span *span; !pf_heap_lock_held() && (span = postponed);) {
        postponed = span->next;
        pf_spans_give(span);
    }
}

void pf_spans_give(struct pf_span *span)
{
    if (pf_heap_lock_held() && pf_hooks_are_present()) {
        span->next = postponed;
        postponed = span;
        return;
    }
    int saved = errno;
    if (take_back(span->arena, span->start, pf_span_end(span)))
        pf_arena_give(span);
    errno = saved;
}

bool pf_spans_resize(struct pf_span *span, size_t size)
{
    int saved = errno;
    char *old_end = pf_span_end(span);
    bool resized = take_back(span->arena, span->start + size, old_end) && pf_arena_resize(span, size);
    if (resized && pf_span_end(span) > old_end && span->is_fresh)
        pf_promotion_expect(old_end, (size_t)(pf_span_end(span) - old_end));
    errno = saved;
    return resized;
}

struct pf_spans_totals pf_spans_totals(void)
{
    struct pf_spans_totals totals = {0};
    for (unsigned i = 0; i < arena_count; i++) {
        const struct pf_occupancy *occupancy = &arenas[i].occupancy;
        totals.used += pf_figure(&occupancy->used);
        totals.idle += pf_figure(&occupancy->idle);
        totals.holes += pf_figure(&occupancy->holes);
        totals.fresh += pf_figure(&occupancy->fresh);
        totals.tolerated += pf_min(pf_figure(&occupancy->tolerated), pf_figure(&occupancy->used) / 4);
        totals.recycled += pf_figure(&occupancy->freed[PF_RECYCLED]);
    }
    return totals;
}

size_t pf_spans_mapped_bytes(void)
{
    size_t mapped = 0;
    for (unsigned i = 0; i < arena_count; i++) {
        pf_heap_lock(&arenas[i].lock);
        mapped += arenas[i].mapped;
        pf_heap_unlock(&arenas[i].lock);
    }
    return mapped;
}

void pf_spans_lock_all(void)
{
    pf_heap_lock(&stage_lock);
    for (unsigned i = 0; i < arena_count; i++)
        pf_heap_lock(&arenas[i].lock);
}

void pf_spans_unlock_all(void)
{
    for (unsigned i = 0; i < arena_count; i++)
        pf_heap_unlock(&arenas[i].lock);
    pf_heap_unlock(&stage_lock);
}
