#include "heap/spans.h"

#include "base/log.h"
#include "base/text.h"
#include "heap/heap.h"
#include "os/hooks.h"
#include "os/process.h"
#include "os/worker.h"
#include "pages/fallback.h"
#include "pages/keep.h"
#include "pages/mend.h"
#include "pages/pages.h"

#include <errno.h>

#define NURSERY_SIZE (4 * PF_MIB)
#define BUSY_THREAD_BYTES PF_MIB
#define CHURN_BYTES (64 * PF_MIB)
#define SHARED_BLOCK_BYTES (32 * PF_MIB)
#define MUCH_IDLE_BYTES (32 * PF_MIB)

enum { NURSERY, QUIET_THREADS, LARGEST_BLOCKS, FIRST_OWN, MAX_OWN = 256 };

static struct pf_arena arenas[FIRST_OWN + MAX_OWN];
static atomic_uint arena_count = FIRST_OWN;

static struct pf_heap_settings settings;
static atomic_size_t keep_bytes;
static atomic_uint_least64_t next_ageing_ms;

/* Guards the changes of stage, and the opening of arenas. */
static struct pf_lock stage_lock;
static _Atomic enum { UNBORN, SMALL, GROWN } stage;
static bool one_arena; /* fixed once GROWN */

void pf_heap_setup(const struct pf_heap_settings *new_settings)
{
    settings = *new_settings;
    pf_arena_set_wish(&settings.wish);
}

void pf_heap_set_trim_threshold(size_t bytes)
{
    keep_bytes = bytes;
}

void pf_heap_keep(enum pf_keep_request request, bool on)
{
    static unsigned requests;
    pf_heap_lock(&stage_lock);
    requests = on ? requests | request : requests & ~request;
    pf_pages_keep_heap(requests);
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
    pf_pages_advise(range.start, range.size, backing);
    pf_registry_add(&range);
    if (backing.page_size == pf_page_sizes()->pmd)
        pf_mend_range(range.start, range.size);
}

static void claim_reserve(struct pf_arena *arena)
{
    struct pf_request request = {.region = PF_REGION_HEAP,
                                 .wish = settings.wish,
                                 .size = settings.reserve,
                                 .alignment = PF_FRAME,
                                 .node = -1};
    struct pf_range range = {.start = pf_pages_room(arena->lane, &request)};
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
        struct pf_ladder ladder;
        pf_ladder_for(&settings.wish, &ladder);
        /* A page each is too much when pages are this large, and a reserve is one range. */
        one_arena = settings.reserve ||
                    (ladder.rungs[0].page_size > 32 * PF_MIB && pf_pages_on_offer(ladder.rungs[0]));
        arenas[QUIET_THREADS].lane = 1;
        arenas[LARGEST_BLOCKS].lane = PF_LANES - 1;
        promote_nursery(pf_ladder_ordinary(&ladder));
        if (settings.reserve)
            claim_reserve(&arenas[LARGEST_BLOCKS]);
        stage = GROWN;
    }
    pf_heap_unlock(&stage_lock);
}

void pf_heap_claim_reserve(void)
{
    if (settings.reserve)
        grow_up();
}

/* The least used arena, or a new one if all are in use and there are not yet two for each CPU. */
static struct pf_arena *own_arena(void)
{
    pf_heap_lock(&stage_lock);
    struct pf_arena *best = &arenas[FIRST_OWN], *end = &arenas[arena_count];
    for (struct pf_arena *arena = best; arena < end; arena++)
        if (arena->users < best->users)
            best = arena;
    if (best == end ||
        (best->users && arena_count < FIRST_OWN + pf_min(2 * (size_t)settings.cpus, MAX_OWN))) {
        best = end;
        best->lane = arena_count++ - 1;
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
    if (one_arena || size >= SHARED_BLOCK_BYTES)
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

static size_t release(uint64_t cutoff_ms, size_t goal)
{
    size_t released = 0;
    for (unsigned i = QUIET_THREADS; i < arena_count && released < goal; i++)
        released += pf_arena_release(&arenas[i], cutoff_ms, goal - released);
    return released;
}

size_t pf_spans_release_all(void)
{
    return release(UINT64_MAX, SIZE_MAX);
}

static bool has_spare(void)
{
    return atomic_load_explicit(&pf_footprint.idle, memory_order_relaxed) >
               atomic_load_explicit(&keep_bytes, memory_order_relaxed) &&
           !pf_pages_heap_is_kept();
}

bool pf_heap_age(void)
{
    uint64_t now = pf_os_now_ms();
    next_ageing_ms = now + PF_HEAP_DELAY_MS / 4;
    if (has_spare() && now > PF_HEAP_DELAY_MS)
        release(now - PF_HEAP_DELAY_MS, SIZE_MAX);
    /* What is still there after the delay is a part of a page, or of the reserve. */
    return has_spare() && pf_footprint.last_emptied_ms + PF_HEAP_DELAY_MS >= now;
}

/* Idle memory may not raise the heap far above the most that the program has used at once. This runs
 * before the program has touched its new block, so the kernel never sees the excess. */
static void limit_footprint(size_t before)
{
    size_t now = pf_footprint.busy + pf_footprint.idle;
    if (now <= before)
        return;
    size_t limit = pf_footprint.peak_busy + pf_footprint.peak_busy / 8 + 64 * PF_MIB;
    if (now > limit && has_spare())
        release(UINT64_MAX, now - limit);
}

/* Idle pages go back before the heap settles for worse ones, and again before it gives up. */
static struct pf_span *take_from(struct pf_arena *arena, const struct pf_shape *shape)
{
    bool try_exact = has_spare() && !pf_fell_back(PF_REGION_HEAP);
    struct pf_span *span = pf_arena_take(arena, shape, try_exact ? PF_GROW_EXACT : PF_GROW_ANY);
    if (span)
        return span;
    if (try_exact) {
        pf_spans_release_all();
        span = pf_arena_take(arena, shape, PF_GROW_ANY);
    }
    return span || pf_pages_heap_is_kept() || !pf_spans_release_all()
               ? span
               : pf_arena_take(arena, shape, PF_GROW_ANY);
}

struct pf_span *pf_spans_take(struct pf_tenant *tenant, const struct pf_shape *shape)
{
    int saved = errno;
    size_t before = pf_footprint.busy + pf_footprint.idle;
    struct pf_span *span = NULL;
    if (stage == UNBORN)
        open_nursery();
    if (is_for_nursery(tenant, shape->size))
        span = pf_arena_take(&arenas[NURSERY], shape, PF_GROW_NEVER);
    if (!span) {
        if (stage != GROWN)
            grow_up();
        span = take_from(arena_for(tenant, shape->size), shape);
        limit_footprint(before);
        pf_worker_resume(false);
    }
    errno = saved;
    return span;
}

static uint64_t age_in_worker(void)
{
    return !pf_hooks_are_present() && pf_heap_age() ? 200 * PF_MS : PF_NEVER;
}

static void after_freeing(void)
{
    if (!has_spare())
        return;
    size_t idle = pf_footprint.idle;
    if (idle >= MUCH_IDLE_BYTES) {
        /* Under `ulimit -v`, idle pages take room that the program may want for a mapping or a stack. */
        size_t allowed = pf_os_address_limit() / 16;
        if (idle > allowed)
            release(UINT64_MAX, idle - allowed);
        static struct pf_task task = {.run = age_in_worker};
        pf_worker_schedule(&task, 200 * PF_MS);
    }
    if (pf_os_now_ms() >= next_ageing_ms)
        pf_heap_age();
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
    if (!any || pf_pages_heap_is_kept() || pf_pages_reset(start, (size_t)(end - start)))
        return true;
    pf_heap_mark_altered(start, (size_t)(end - start));
    return false;
}

void pf_spans_give(struct pf_span *span)
{
    int saved = errno;
    if (undo_alterations(span->start, pf_span_end(span)))
        pf_arena_give(span);
    after_freeing();
    errno = saved;
}

bool pf_spans_resize(struct pf_span *span, size_t size)
{
    int saved = errno;
    size_t before = pf_footprint.busy + pf_footprint.idle;
    bool resized = undo_alterations(span->start + size, pf_span_end(span)) && pf_arena_resize(span, size);
    limit_footprint(before);
    after_freeing();
    errno = saved;
    return resized;
}

void pf_spans_totals(size_t *mapped, size_t *used)
{
    *mapped = *used = 0;
    for (unsigned i = 0; i < arena_count; i++) {
        pf_heap_lock(&arenas[i].lock);
        *mapped += arenas[i].mapped;
        *used += arenas[i].used;
        pf_heap_unlock(&arenas[i].lock);
    }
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
