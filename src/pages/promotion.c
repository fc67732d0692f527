#include "pages/promotion.h"

#include "os/memlock.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/allowance.h"
#include "pages/huge_table.h"
#include "pages/promotion_scan.h"

#include <errno.h>
#include <sys/mman.h>

/* glibc maps a block of this size by itself, whatever its threshold. */
#define ALWAYS_MAPPED (32 * PF_MIB)

static unsigned on_demand_regions = 1U << PF_REGION_HEAP | 1U << PF_REGION_BSS;
static atomic_size_t bytes_expected;
static atomic_uint discards;
static PF_THREAD_LOCAL bool locked_for_fork;

void pf_promotion_setup(unsigned regions)
{
    on_demand_regions = regions;
}

bool pf_promotion_is_on_demand(enum pf_region region)
{
    return on_demand_regions >> region & 1;
}

bool pf_promotion_reads_split(void)
{
    static _Atomic enum { UNKNOWN, NO, YES } splits;
    if (splits == UNKNOWN)
        splits = pf_os_kernel_at_least(5, 8) && !pf_os_kernel_at_least(6, 13) ? YES : NO;
    return splits == YES;
}

static uint32_t now_ms(void)
{
    return (uint32_t)pf_os_now_ms();
}

static unsigned pages_in_huge(void)
{
    return (unsigned)(pf_huge_size / pf_os_base_page_size());
}

static char *round_down(const char *address)
{
    return (char *)pf_align_down((uintptr_t)address, pf_huge_size);
}

static char *round_up(const char *address)
{
    return (char *)pf_align_up((uintptr_t)address, pf_huge_size);
}

/* Changes the tracked entries that a range overlaps, if any has one of the hints, and then their advice.
 * `change` is told whether the range covers its page. */
typedef void page_change(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page);

static bool change_pages(char *start, size_t size, unsigned hints, page_change *change)
{
    char *end = start + size;
    if (pf_huge_lock_held() || !pf_huge_any_hint(start, end, hints))
        return false;
    int saved = errno;
    pf_huge_lock();
    for (char *at = round_down(start); at < end; at += pf_huge_size) {
        if (!(pf_huge_hints(at) & hints))
            continue;
        struct pf_huge_entry *entry = pf_huge_entry(at);
        struct pf_huge_page page = entry->page;
        change(entry, at, at >= start && at + pf_huge_size <= end, &page);
        pf_huge_store(entry, page);
    }
    pf_huge_advise(start, end);
    pf_huge_unlock();
    errno = saved;
    return true;
}

/* A process whose few huge pages were all granted at once does without the worker. */
static void ask_for_scan(bool is_short_of_credit)
{
    const size_t few = 12 * PF_MIB;
    if (is_short_of_credit || bytes_expected > few || pf_promotion_reads_split())
        pf_promotion_scan_soon(is_short_of_credit);
}

bool pf_promotion_track(const struct pf_range *range)
{
    bool on_demand = pf_promotion_is_on_demand(range->region);
    bool is_adopted = on_demand && range->region > PF_REGION_BSS;
    if (range->backing.source != PF_SOURCE_THP || range->shared)
        return false;
    size_t size = pf_page_sizes()->pmd;
    char *start = (char *)pf_align_down((uintptr_t)range->start, size), *end = pf_range_end(range);
    if (range->backing.page_size != size && !(on_demand && range->size >= 2 * size))
        return false;
    int saved = errno;
    pf_huge_lock();
    bool is_covered = pf_huge_cover(start, end);
    enum pf_huge_mode mode = !on_demand                    ? PF_HUGE_EAGER
                             : pf_os_future_is_populated() ? PF_HUGE_AS_PLAIN
                                                           : PF_HUGE_WITHHELD;
    if (!range->is_watched)
        pf_vm_advise(range->start, range->size, mode == PF_HUGE_WITHHELD ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    for (char *at = start; is_covered && at < end; at += size) {
        struct pf_huge_entry *entry = pf_huge_entry(at);
        struct pf_huge_page page = {.mode = (uint8_t)mode, .changed_ms = now_ms()};
        /* The rest of a page that is only partly new keeps what it holds, and any refusal of the program's.
         */
        if (at < range->start || at + size > end) {
            if (entry->page.mode == PF_HUGE_UNTRACKED)
                continue;
            page = entry->page;
            pf_huge_discard_part(&page, now_ms());
        } else {
            pf_huge_set_advised(at, mode != PF_HUGE_WITHHELD);
            entry->is_watched = range->is_watched;
            entry->is_adopted = is_adopted;
        }
        entry->epoch++;
        pf_huge_store(entry, page);
    }
    if (is_covered)
        pf_huge_advise(start, end);
    pf_huge_unlock();
    if (is_adopted) {
        bytes_expected += range->size;
        ask_for_scan(false);
    } else if (range->region != PF_REGION_HEAP) {
        pf_promotion_expect(range->start, range->size);
    }
    errno = saved;
    return true;
}

static void forget(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page)
{
    (void)is_whole;
    entry->is_watched = entry->is_adopted = false;
    entry->epoch++;
    *page = (struct pf_huge_page){0};
    pf_huge_set_advised(at, false);
}

void pf_promotion_forget(char *start, size_t size)
{
    discards++;
    change_pages(start, size, PF_HINT_TRACKED, forget);
}

static void leave_as_plain(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page)
{
    (void)entry, (void)at;
    if (!is_whole || page->mode == PF_HUGE_EAGER)
        return;
    page->mode = PF_HUGE_AS_PLAIN;
    page->unproven = 0;
    page->refused = false;
}

static bool plain_is_eager(void)
{
    const struct pf_thp_size *thp = pf_os_find_thp(pf_page_sizes(), pf_huge_size);
    return thp && thp->mode == PF_THP_ALWAYS;
}

void pf_promotion_expect(char *start, size_t size)
{
    if (!pf_huge_any_hint(start, start + size, PF_HINT_OPEN))
        return;
    bytes_expected += size;
    if (size >= ALWAYS_MAPPED && plain_is_eager())
        change_pages(start, size, PF_HINT_UNPROVEN, leave_as_plain);

    size_t left_without = 0;
    if (!pf_huge_lock_held() && pf_huge_any_hint(start, start + size, PF_HINT_FRESH)) {
        int saved = errno;
        size_t count = (size_t)(round_up(start + size) - round_down(start)) / pf_huge_size;
        pf_huge_lock();
        struct pf_credit credit = pf_huge_credit();
        left_without =
            pf_huge_grant_fresh(round_down(start), count, false, pf_credit_for_block(&credit, count));
        pf_huge_unlock();
        errno = saved;
    }
    ask_for_scan(left_without);
}

void pf_promotion_expect_fill(char *start, size_t size)
{
    if (pf_huge_lock_held() || !pf_huge_any_hint(start, start + size, PF_HINT_FRESH) ||
        pf_allowance(SIZE_MAX).is_tight)
        return;
    size_t count = (size_t)(round_up(start + size) - round_down(start)) / pf_huge_size;
    pf_huge_lock();
    pf_huge_grant_fresh(round_down(start), count, false, count);
    pf_huge_unlock();
}

bool pf_promotion_was_filled(const char *start, size_t size)
{
    size_t count = 0, dense = 0;
    for (const char *at = pf_huge_size ? round_up(start) : start;
         pf_huge_size && at + pf_huge_size <= start + size; at += pf_huge_size, count++)
        dense +=
            (pf_huge_hints(at) & (PF_HINT_TRACKED | PF_HINT_UNPROVEN | PF_HINT_AS_PLAIN)) == PF_HINT_TRACKED;
    return dense && 4 * dense >= 3 * count;
}

void pf_promotion_catch_up(char *start, size_t size)
{
    /* A page that another thread has just faulted in is busy for a moment. */
    enum { TRIES = 32 };
    int saved = errno;
    for (char *at = start; pf_huge_size && at + pf_huge_size <= start + size; at += pf_huge_size) {
        if (!(pf_huge_hints(at) & PF_HINT_OPEN) || (pf_huge_hints(at) & (PF_HINT_FRESH | PF_HINT_AS_PLAIN)))
            continue;
        pf_huge_lock();
        bool is_granted = pf_huge_entry(at)->page.mode != PF_HUGE_WITHHELD;
        pf_huge_unlock();
        int tries = is_granted && pf_vm_resident_bytes(at, pf_huge_size, pf_os_base_page_size()) ? TRIES : 0;
        while (tries-- && pf_vm_collapse(at, pf_huge_size) == -EAGAIN)
            continue;
    }
    errno = saved;
}

/* One that has been touched holds its memory already. */
static void take_back(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page)
{
    (void)entry, (void)is_whole;
    if (pf_vm_resident(at) == 1)
        page->own = page->present = 1;
    else
        *page = (struct pf_huge_page){.mode = PF_HUGE_WITHHELD, .forked = page->forked};
}

void pf_promotion_take_back(char *start, size_t size)
{
    change_pages(start, size, PF_HINT_AS_PLAIN, take_back);
}

/* The calling thread's fills, as far as each began where the last had ended, and nothing was given back. */
static PF_THREAD_LOCAL struct run {
    char *start, *end;
    unsigned discards;
} run;

/* No page between two fills is left out, or one at most for each quarter of a huge page. */
static bool continues_run(const char *start, size_t size)
{
    size_t gap = (size >= pf_huge_size / 4 ? 8 : 4) * PF_KIB;
    return (uintptr_t)start + gap >= (uintptr_t)run.end && (uintptr_t)start < (uintptr_t)run.end + gap;
}

static void prove_by_fill(char *at, unsigned used)
{
    if (!(pf_huge_hints(at) & PF_HINT_UNPROVEN))
        return;
    struct pf_huge_entry *entry = pf_huge_entry(at);
    struct pf_huge_page page = entry->page;
    pf_huge_prove(&page, used, pages_in_huge(), now_ms());
    pf_huge_grant(&page, pages_in_huge());
    pf_huge_store(entry, page);
}

/* A run that has covered a page goes on into the next, so that is granted before the fill reaches it. */
static void grant_for_fill(char *first, char *last, const char *start, const char *end)
{
    unsigned pages = pages_in_huge();
    for (char *at = first; at < last; at += pf_huge_size)
        prove_by_fill(at, at >= start && at + pf_huge_size <= end ? pages : pages - pages / 64);
    pf_huge_advise(first, last);
    struct pf_credit credit = pf_huge_credit();
    pf_huge_grant_fresh(last, 2, false, pf_credit_left(&credit, 10));
}

void pf_promotion_fill(char *start, size_t size)
{
    char *end = start + size;
    if (!pf_huge_size || end < start)
        return;
    if (!continues_run(start, size) || run.discards != discards)
        run = (struct run){start, start, discards};
    char *reached = round_down(start < run.end ? start : run.end);
    char *first = reached < run.start ? round_up(run.start) : reached;
    run.end = (char *)pf_max((uintptr_t)run.end, (uintptr_t)end);
    char *last = round_down(end);
    if (first >= last || !(pf_huge_any_hint(first, last, PF_HINT_UNPROVEN) ||
                           pf_huge_any_hint(last, last + 2 * pf_huge_size, PF_HINT_FRESH)))
        return;
    int saved = errno;
    if (pf_huge_try_lock()) {
        grant_for_fill(first, last, start, end);
        pf_huge_unlock();
    }
    errno = saved;
}

static void discard(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page)
{
    (void)at;
    entry->epoch++;
    bool stays_as_plain = page->mode == PF_HUGE_AS_PLAIN && pf_os_future_is_populated();
    pf_huge_discard_part(page, now_ms());
    if (is_whole)
        page->present = page->unproven = page->forked = 0;
    if (stays_as_plain)
        page->mode = PF_HUGE_AS_PLAIN;
}

void pf_promotion_discard(char *start, size_t size)
{
    discards++;
    if (change_pages(start, size, PF_HINT_TRACKED, discard))
        ask_for_scan(false);
}

void pf_promotion_move(char *from, char *to, size_t size)
{
    if (!pf_huge_any_hint(to, to + size, PF_HINT_TRACKED))
        return;
    int saved = errno;
    pf_huge_lock();
    for (size_t done = 0; done < size; done += pf_huge_size) {
        struct pf_huge_entry *source = pf_huge_entry(from + done), *target = pf_huge_entry(to + done);
        if (!source || source->page.mode == PF_HUGE_UNTRACKED || target->page.mode == PF_HUGE_UNTRACKED)
            continue;
        struct pf_huge_page moved = source->page, left = moved;
        discard(source, from + done, true, &left);
        pf_huge_store(source, left);
        target->epoch++;
        pf_huge_store(target, moved);
        /* The worker may have changed the source's advice since the move, so it is given again. */
        pf_huge_set_advised(to + done, moved.is_huge ? source->advised : moved.mode == PF_HUGE_WITHHELD);
    }
    pf_huge_advise(to, to + size);
    pf_huge_advise(from, from + size);
    pf_huge_unlock();
    errno = saved;
}

/* The parts of pages at its ends are left out, as they would join those of the block's neighbours. */
bool pf_promotion_accept_advice(char *start, size_t size)
{
    struct pf_range range;
    if (!(pf_huge_hints(start) & PF_HINT_TRACKED) || !pf_registry_find(start, &range) || range.is_watched ||
        !pf_promotion_is_on_demand(range.region) || size > (size_t)(pf_range_end(&range) - start))
        return false;
    change_pages(start, size, PF_HINT_TRACKED, leave_as_plain);
    return true;
}

static void refuse(struct pf_huge_entry *entry, char *at, bool is_whole, struct pf_huge_page *page)
{
    (void)is_whole;
    page->refused = true;
    pf_huge_set_advised(at, false);
    if (!entry->is_watched)
        pf_vm_advise(at, pf_huge_size, MADV_NOHUGEPAGE);
}

void pf_promotion_refuse(char *start, size_t size)
{
    change_pages(start, size, PF_HINT_TRACKED, refuse);
}

void pf_promotion_measure(const struct pf_range *range, struct pf_promotion_figures *figures)
{
    size_t base = pf_os_base_page_size();
    if (range->backing.source != PF_SOURCE_THP || !pf_huge_size)
        return;
    for (char *at = round_up(range->start); at + pf_huge_size <= pf_range_end(range); at += pf_huge_size) {
        if (!(pf_huge_hints(at) & PF_HINT_OPEN) || !pf_huge_try_lock())
            continue;
        struct pf_huge_page page = pf_huge_entry(at)->page;
        pf_huge_unlock();
        size_t resident = pf_vm_resident_bytes(at, pf_huge_size, base);
        bool is_full = resident >= pf_huge_size - pf_huge_size / 13;
        if (page.mode == PF_HUGE_WITHHELD && !is_full)
            figures->thin += resident;
        else if (page.forked && is_full)
            figures->forked += resident;
        if (resident == pf_huge_size || page.mode == PF_HUGE_WITHHELD)
            figures->unproven += pf_min(page.unproven * base, resident);
    }
}

/* Writes will split the huge pages in both processes, and only a look can tell which. */
void pf_promotion_before_fork(void)
{
    if (!pf_huge_size || pf_huge_lock_held())
        return;
    pf_huge_lock();
    PF_EACH_RANGE (range) {
        for (char *at = range.start; range.backing.source == PF_SOURCE_THP && at < pf_range_end(&range);
             at += pf_huge_size) {
            struct pf_huge_entry *entry = pf_huge_entry(at);
            if (!entry || entry->page.mode == PF_HUGE_UNTRACKED)
                continue;
            struct pf_huge_page page = entry->page;
            page.forked = true;
            page.is_huge = false;
            page.own = 0;
            entry->epoch++;
            pf_huge_store(entry, page);
        }
    }
    locked_for_fork = true;
}

void pf_promotion_unlock(void)
{
    if (locked_for_fork)
        pf_huge_unlock();
    locked_for_fork = false;
}

size_t pf_promotion_unused_credit(void)
{
    if (!pf_huge_size || pf_huge_lock_held())
        return 0;
    pf_huge_lock();
    struct pf_credit credit = pf_huge_credit();
    pf_huge_unlock();
    return pf_credit_left(&credit, 10) * pf_huge_size;
}

void pf_promotion_resume(void)
{
    if (pf_huge_size && pf_registry_source_bytes(PF_SOURCE_THP))
        ask_for_scan(false);
}
