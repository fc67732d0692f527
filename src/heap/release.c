#include "heap/release.h"

#include "heap/central.h"
#include "heap/page_heap.h"
#include "heap/reclaim.h"
#include "heap/sparse.h"
#include "os/hooks.h"
#include "os/process.h"
#include "os/worker.h"
#include "pages/allowance.h"
#include "pages/keep.h"
#include "pages/promotion.h"

#include <errno.h>

#define WATCH_PERIOD (10 * PF_MS)
#define DECAY_PERIOD (PF_HEAP_DECAY_MS / 4 * PF_MS)
#define WORTH_A_WORKER (16 * PF_MIB)

static struct pf_release_state *const state = &pf_heap.release;

static size_t excess(size_t amount, size_t allowed)
{
    return amount - pf_min(amount, allowed);
}

/* The worker runs no hook, so where there are any, it releases only memory that they have been told of. */
static bool only_announced(void)
{
    return pf_in_worker() && pf_hooks_are_present();
}

/* Releases up to `idle` bytes of free chunks, which splits no huge page. Then it purges up to `holes` bytes,
 * in chunks of which at least `thin` bytes are free. */
static void release_dirty(size_t idle, size_t holes, uint64_t cutoff_ms, size_t thin)
{
    size_t left = idle ? excess(idle, pf_page_heap_release(cutoff_ms, idle, only_announced())) : 0;
    if (!pf_page_heap_may_purge() || !(left || holes))
        return;
    size_t goal = pf_max(left, holes);
    pf_page_heap_purge(cutoff_ms, goal, holes ? thin : PF_CHUNK, only_announced());
}

/* Flushes thread caches, and makes the slabs sparse of which at most `quarters` quarters are in use. */
static bool reclaim_slabs(size_t allowed, unsigned quarters)
{
    bool was_due = pf_reclaim_caches(allowed);
    if (was_due)
        pf_central_make_sparse(quarters);
    return was_due;
}

/* The free memory that the heap may keep in any case. */
static size_t spare_for(const struct pf_page_heap_totals *totals)
{
    size_t spare =
        pf_page_heap_may_purge() ? pf_allowance(totals->used).spare : 64 * PF_MIB + totals->used / 8;
    return pf_max(spare, pf_min(state->trim_threshold, SIZE_MAX / 4));
}

/* Temporaries seldom fall on exactly the same pages again, so more than their own size may be kept for them,
 * out of the promotion credit that is unused. */
static size_t slack_for(const struct pf_page_heap_totals *totals)
{
    return totals->recycled ? pf_min(2 * totals->recycled, pf_promotion_unused_credit()) : 0;
}

/* Releases as much free memory as the heap has just grown by, before the program touches the new pages. */
static void offset_growth(size_t grown, size_t fresh)
{
    struct pf_page_heap_totals totals = pf_page_heap_totals();
    size_t spare = spare_for(&totals);
    /* Caches may have filled up from idle memory, with nothing fresh taken. */
    size_t taken = pf_max(fresh - state->fresh_at_reclaim, excess(totals.used, state->used_at_reclaim));
    if (taken >= pf_max(spare / 2, totals.used / 32)) {
        if (reclaim_slabs(spare, 3))
            totals = pf_page_heap_totals();
        state->fresh_at_reclaim = fresh;
        state->used_at_reclaim = totals.used;
    }
    size_t slack = slack_for(&totals), extra_holes = excess(totals.holes, spare / 2 + totals.refaulted);
    size_t idle = pf_min(grown, excess(totals.idle, spare / 2 + excess(slack, extra_holes)));
    size_t holes = pf_min(grown - idle, excess(extra_holes, slack));
    release_dirty(idle, holes, UINT64_MAX, PF_CHUNK / 8);
    if (pf_page_heap_may_purge() && pf_sparse_unused_bytes() > spare / 2)
        pf_sparse_purge(grown - idle - holes);
}

/* Releases free chunks beyond the spare amount. Temporaries stay, for the next step of the program. */
static void limit_idle(void)
{
    struct pf_page_heap_totals totals = pf_page_heap_totals();
    /* Under `ulimit -v`, idle pages take room that the program may want for a mapping or a stack. */
    size_t allowed = totals.idle > WORTH_A_WORKER ? pf_os_address_limit() / 16 : SIZE_MAX,
           spare = spare_for(&totals);
    if (pf_page_heap_may_purge())
        allowed = pf_min(
            allowed,
            spare + (pf_allowance(totals.used).is_tight ? 0 : pf_max(totals.recycled, slack_for(&totals))));
    if (pf_heap.page_heap.settings.shrinks_at_free)
        allowed = 0;
    if (totals.idle > allowed)
        release_dirty(totals.idle - allowed + pf_min(allowed, spare) / 2, 0, UINT64_MAX, PF_CHUNK);
}

static void decay(void)
{
    uint64_t now = state->decayed_ms = pf_os_now_ms();
    struct pf_page_heap_totals totals = pf_page_heap_totals();
    size_t spare = spare_for(&totals);
    /* The worker takes no signal, so it must not write to hugetlb pages, which may be frozen. */
    bool may_write = !pf_in_worker() || !pf_registry_source_bytes(PF_SOURCE_HUGETLB);
    if (now - state->reclaimed_ms >= PF_HEAP_DECAY_MS && may_write && !only_announced()) {
        state->reclaimed_ms = now;
        if (pf_page_heap_may_purge() && pf_sparse_unused_bytes() > spare / 2)
            pf_sparse_purge(SIZE_MAX);
        if (reclaim_slabs(spare, 1) && pf_page_heap_may_purge())
            pf_sparse_purge(SIZE_MAX);
    }
    if (now > PF_HEAP_DECAY_MS && totals.idle + totals.holes > state->trim_threshold)
        release_dirty(totals.idle ? SIZE_MAX : 0, totals.holes > spare / 2 ? SIZE_MAX : 0,
                      now - PF_HEAP_DECAY_MS, PF_CHUNK / 2);
    pf_page_heap_rearm(now + PF_HEAP_DECAY_MS / 4);
}

static bool try_begin(void)
{
    return pf_page_heap_has_grown() && !pf_pages_heap_is_kept() && !pf_os_is_filtered() &&
           pf_trylock(&state->lock);
}

void pf_release_decay(void)
{
    if (try_begin()) {
        decay();
        pf_unlock(&state->lock);
    }
}

/* The process may also grow where the heap does not see it: by a first touch, or a mapping of its own.
 * Returns whether there is enough free memory for that to matter. */
static bool watch_growth(const struct pf_page_heap_totals *totals)
{
    size_t unused = totals->idle + totals->holes + pf_sparse_unused_bytes();
    size_t spare = spare_for(totals), beyond = excess(unused, spare + totals->refaulted + slack_for(totals));
    if (!beyond || !pf_page_heap_may_purge()) {
        state->resident_ceiling =
            totals->recycled || totals->used > WORTH_A_WORKER ? state->resident_ceiling : 0;
        return false;
    }
    size_t resident = pf_allowance_update();
    state->resident_ceiling =
        state->resident_ceiling ? pf_max(state->resident_ceiling, excess(resident, unused)) : resident;
    size_t over = pf_min(excess(resident, state->resident_ceiling + spare / 2), beyond);
    /* It will have grown by as much again before the next check. */
    size_t goal = pf_min(2 * over, beyond), idle = pf_min(goal, totals->idle);
    release_dirty(idle, pf_min(goal - idle, totals->holes), UINT64_MAX, PF_CHUNK / 8);
    if (goal > idle + totals->holes && !only_announced())
        pf_sparse_purge(goal - idle - totals->holes);
    return totals->idle + totals->holes > spare + totals->refaulted;
}

static uint64_t background_check(void)
{
    if (!try_begin())
        return pf_pages_heap_is_kept() ? PF_NEVER : WATCH_PERIOD;
    if (pf_os_now_ms() - state->decayed_ms >= PF_HEAP_DECAY_MS / 4)
        decay();
    struct pf_page_heap_totals totals = pf_page_heap_totals();
    bool is_watching = watch_growth(&totals);
    pf_unlock(&state->lock);
    if (is_watching)
        return WATCH_PERIOD;
    return totals.used + totals.idle + totals.holes > WORTH_A_WORKER ? DECAY_PERIOD : PF_NEVER;
}

static void check(void)
{
    static struct pf_task task = {.run = background_check};
    pf_worker_resume(false);
    if (!try_begin())
        return;
    size_t fresh = pf_page_heap_totals().fresh;
    if (fresh != state->fresh_at_check)
        offset_growth(fresh - state->fresh_at_check, fresh);
    state->fresh_at_check = fresh;
    limit_idle();
    if (pf_os_now_ms() - state->decayed_ms >= PF_HEAP_DECAY_MS / 4 &&
        (!pf_worker_is_running() || pf_hooks_are_present()))
        decay();
    struct pf_page_heap_totals totals = pf_page_heap_totals();
    pf_unlock(&state->lock);
    if (totals.used + totals.idle + totals.holes > WORTH_A_WORKER)
        pf_worker_schedule(&task,
                           totals.idle + totals.holes > spare_for(&totals) ? WATCH_PERIOD : DECAY_PERIOD);
}

void pf_release_check(void)
{
    int saved = errno;
    check();
    pf_thread.release_is_due = false;
    errno = saved;
}

bool pf_release_all(void)
{
    reclaim_slabs(0, pf_page_heap_has_grown() ? 1 : 0);
    size_t released = pf_page_heap_release(UINT64_MAX, SIZE_MAX, false);
    if (pf_page_heap_has_grown() && pf_page_heap_may_purge() && !pf_pages_heap_is_kept())
        released +=
            pf_page_heap_purge(UINT64_MAX, SIZE_MAX, PF_CHUNK / 16, false) + pf_sparse_purge(SIZE_MAX);
    return released;
}
