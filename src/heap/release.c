#include "heap/release.h"

#include "heap/handover.h"
#include "heap/heap.h"
#include "heap/reclaim.h"
#include "heap/sparse.h"
#include "os/hooks.h"
#include "os/process.h"
#include "os/worker.h"
#include "pages/allowance.h"
#include "pages/keep.h"
#include "pages/promotion.h"

#define WATCH_PERIOD (10 * PF_MS)
#define AGEING_PERIOD (PF_HEAP_DELAY_MS / 4 * PF_MS)
#define WORTH_A_WORKER (16 * PF_MIB)

static atomic_size_t trim_threshold;

/* Whoever holds it is releasing already, so it is only tried. It guards the rest. */
static struct pf_lock reviewing;
static size_t fresh_at_review, fresh_at_reclaim, used_at_reclaim;
static uint64_t aged_ms, reclaimed_ms;

void pf_heap_set_trim_threshold(size_t bytes)
{
    trim_threshold = bytes;
}

static size_t excess(size_t amount, size_t allowed)
{
    return amount - pf_min(amount, allowed);
}

/* In a worker, only memory whose release the hooks have heard of. */
static bool only_announced(void)
{
    return pf_in_worker() && pf_hooks_are_present();
}

/* Whole frames go first, as they cost no huge page that is in use. `thin` is how much of a frame must be
 * free. */
static void shed(size_t idle, size_t holes, uint64_t cutoff_ms, size_t thin)
{
    size_t left = idle ? excess(idle, pf_spans_release(cutoff_ms, idle, only_announced())) : 0;
    if (!pf_spans_may_purge() || !(left || holes))
        return;
    size_t goal = pf_max(left, holes);
    pf_spans_purge(cutoff_ms, goal, holes ? thin : PF_FRAME, only_announced());
}

/* `quarters` is the most of a slab that may be in use. */
static bool reclaim_slabs(size_t allowed, unsigned quarters)
{
    bool was_due = pf_reclaim_caches(allowed);
    if (was_due)
        pf_handover_make_sparse(quarters);
    return was_due;
}

static size_t spare_for(const struct pf_spans_totals *totals)
{
    size_t spare = pf_spans_may_purge() ? pf_allowance(totals->used).spare : 64 * PF_MIB + totals->used / 8;
    return pf_max(spare, pf_min(trim_threshold, SIZE_MAX / 4));
}

/* Blocks that come and go seldom fall on just the same pages, so they borrow what credit is unused. */
static size_t loan_for(const struct pf_spans_totals *totals)
{
    return totals->recycled ? pf_min(2 * totals->recycled, pf_promotion_unused_credit()) : 0;
}

/* The heap has taken `grown` bytes that were not resident, and the program has not touched them yet. */
static void make_up_for(size_t grown, size_t fresh)
{
    struct pf_spans_totals totals = pf_spans_totals();
    size_t spare = spare_for(&totals);
    /* Caches may have filled up from idle memory, with nothing fresh taken. */
    size_t taken = pf_max(fresh - fresh_at_reclaim, excess(totals.used, used_at_reclaim));
    if (taken >= pf_max(spare / 2, totals.used / 32)) {
        if (reclaim_slabs(spare, 3))
            totals = pf_spans_totals();
        fresh_at_reclaim = fresh;
        used_at_reclaim = totals.used;
    }
    size_t loan = loan_for(&totals), extra_holes = excess(totals.holes, spare / 2 + totals.tolerated);
    size_t idle = pf_min(grown, excess(totals.idle, spare / 2 + excess(loan, extra_holes)));
    size_t holes = pf_min(grown - idle, excess(extra_holes, loan));
    shed(idle, holes, UINT64_MAX, PF_FRAME / 8);
    if (pf_spans_may_purge() && pf_sparse_unused_bytes() > spare / 2)
        pf_sparse_purge(grown - idle - holes);
}

/* What the program frees and allocates again, step after step, stays for its next step. */
static void limit_idle(void)
{
    struct pf_spans_totals totals = pf_spans_totals();
    /* Under `ulimit -v`, idle pages take room that the program may want for a mapping or a stack. */
    size_t allowed = totals.idle > WORTH_A_WORKER ? pf_os_address_limit() / 16 : SIZE_MAX,
           spare = spare_for(&totals);
    if (pf_spans_may_purge())
        allowed = pf_min(
            allowed,
            spare + (pf_allowance(totals.used).is_tight ? 0 : pf_max(totals.recycled, loan_for(&totals))));
    if (totals.idle > allowed)
        shed(totals.idle - allowed + pf_min(allowed, spare) / 2, 0, UINT64_MAX, PF_FRAME);
}

static void age(void)
{
    uint64_t now = aged_ms = pf_os_now_ms();
    struct pf_spans_totals totals = pf_spans_totals();
    size_t spare = spare_for(&totals);
    /* The worker takes no signal, so it must not write to hugetlb pages, which may be frozen. */
    bool may_write = !pf_in_worker() || !pf_registry_source_bytes(PF_SOURCE_HUGETLB);
    if (now - reclaimed_ms >= PF_HEAP_DELAY_MS && may_write && !only_announced()) {
        reclaimed_ms = now;
        if (pf_spans_may_purge() && pf_sparse_unused_bytes() > spare / 2)
            pf_sparse_purge(SIZE_MAX);
        if (reclaim_slabs(spare, 1) && pf_spans_may_purge())
            pf_sparse_purge(SIZE_MAX);
    }
    if (now > PF_HEAP_DELAY_MS && totals.idle + totals.holes > trim_threshold)
        shed(totals.idle ? SIZE_MAX : 0, totals.holes > spare / 2 ? SIZE_MAX : 0, now - PF_HEAP_DELAY_MS,
             PF_FRAME / 2);
    pf_spans_rearm(now + PF_HEAP_DELAY_MS / 4);
}

static bool begin(void)
{
    return pf_heap_has_grown() && !pf_pages_heap_is_kept() && !pf_os_is_filtered() && pf_trylock(&reviewing);
}

void pf_heap_age(void)
{
    pf_cache_enter();
    if (begin()) {
        age();
        pf_unlock(&reviewing);
    }
    pf_cache_leave();
}

/* The process may also grow where the heap does not see it: by a first touch, or a mapping of its own.
 * Returns whether there is enough free memory for that to matter. */
static bool watch_growth(const struct pf_spans_totals *totals)
{
    static size_t ceiling;
    size_t unused = totals->idle + totals->holes + pf_sparse_unused_bytes();
    size_t spare = spare_for(totals), beyond = excess(unused, spare + totals->tolerated + loan_for(totals));
    if (!beyond || !pf_spans_may_purge()) {
        ceiling = totals->recycled || totals->used > WORTH_A_WORKER ? ceiling : 0;
        return false;
    }
    size_t resident = pf_allowance_update();
    ceiling = ceiling ? pf_max(ceiling, excess(resident, unused)) : resident;
    size_t over = pf_min(excess(resident, ceiling + spare / 2), beyond);
    /* It will have grown by as much again before the next look. */
    size_t goal = pf_min(2 * over, beyond), idle = pf_min(goal, totals->idle);
    shed(idle, pf_min(goal - idle, totals->holes), UINT64_MAX, PF_FRAME / 8);
    if (goal > idle + totals->holes && !only_announced())
        pf_sparse_purge(goal - idle - totals->holes);
    return totals->idle + totals->holes > spare + totals->tolerated;
}

static uint64_t tend(void)
{
    if (!begin())
        return pf_pages_heap_is_kept() ? PF_NEVER : WATCH_PERIOD;
    if (pf_os_now_ms() - aged_ms >= PF_HEAP_DELAY_MS / 4)
        age();
    struct pf_spans_totals totals = pf_spans_totals();
    bool is_watching = watch_growth(&totals);
    pf_unlock(&reviewing);
    if (is_watching)
        return WATCH_PERIOD;
    return totals.used + totals.idle + totals.holes > WORTH_A_WORKER ? AGEING_PERIOD : PF_NEVER;
}

void pf_release_review(void)
{
    static struct pf_task task = {.run = tend};
    pf_worker_resume(false);
    if (!begin())
        return;
    size_t fresh = pf_spans_totals().fresh;
    if (fresh != fresh_at_review)
        make_up_for(fresh - fresh_at_review, fresh);
    fresh_at_review = fresh;
    limit_idle();
    if (pf_os_now_ms() - aged_ms >= PF_HEAP_DELAY_MS / 4 &&
        (!pf_worker_is_running() || pf_hooks_are_present()))
        age();
    struct pf_spans_totals totals = pf_spans_totals();
    pf_unlock(&reviewing);
    if (totals.used + totals.idle + totals.holes > WORTH_A_WORKER)
        pf_worker_schedule(&task,
                           totals.idle + totals.holes > spare_for(&totals) ? WATCH_PERIOD : AGEING_PERIOD);
}

bool pf_release_all(void)
{
    reclaim_slabs(0, pf_heap_has_grown() ? 1 : 0);
    size_t released = pf_spans_release(UINT64_MAX, SIZE_MAX, false);
    if (pf_heap_has_grown() && pf_spans_may_purge() && !pf_pages_heap_is_kept())
        released += pf_spans_purge(UINT64_MAX, SIZE_MAX, PF_FRAME / 16, false) + pf_sparse_purge(SIZE_MAX);
    return released;
}

void pf_release_after_fork(void)
{
    reviewing = (struct pf_lock){0};
}
