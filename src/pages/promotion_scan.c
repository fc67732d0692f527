#include "pages/promotion_scan.h"

#include "base/log.h"
#include "os/process.h"
#include "os/residency.h"
#include "os/vm.h"
#include "os/worker.h"
#include "pages/allowance.h"
#include "pages/huge_table.h"
#include "pages/registry.h"
#include "pages/usage.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_PERIOD (300 * PF_US)
#define LONGEST_PERIOD (200 * PF_MS)
#define REVIEW_PERIOD (100 * PF_MS)
/* Collapsing makes the worker late for the fronts, so it waits for them, up to a point. */
#define FRONTS_LAST (25 * PF_MS)
#define LONGEST_DEFERRAL (250 * PF_MS)
/* The credit lasts for longer than this, however fast memory is filled. */
#define LONGEST_NEEDLESS_PAUSE (1500 * PF_US)
/* Less cannot have made a front. */
#define NOTABLE_GROWTH (256 * PF_KIB)

enum {
    COLD_MS = 50,
    MAX_FRONTS = 1024,
    MAX_QUEUED = 2048,
    LONGEST_RUN = 16,
    STATES_AT_ONCE = 16384,
    MOST_AT_ONCE = 64
};

static atomic_bool short_of_credit, has_news;

/* One pass over all tracked pages. */
static struct pass {
    uint32_t now_ms;
    bool is_review, is_short;
    unsigned number;
    struct pf_credit credit;
    size_t open, progress;
    uint64_t proving_ns;
    size_t front_count, queued;
    struct front {
        char *at;
        bool downwards;
    } fronts[MAX_FRONTS];
    char *queue[MAX_QUEUED];
} pass;

static struct {
    size_t resident;
    uint64_t active_ns, advanced_ns, progress_ns, review_ns, queued_ns, no_memory_until_ns;
} history;

static bool can_collapse(void)
{
    static enum { UNKNOWN, NO, YES } can;
    const struct pf_thp_size *thp = pf_os_find_thp(pf_page_sizes(), pf_huge_size);
    /* With no length, the kernel checks only that it knows the advice. */
    if (can == UNKNOWN)
        can = thp && thp->mode != PF_THP_NEVER && pf_vm_collapse(NULL, 0) == 0 ? YES : NO;
    return can == YES;
}

/* Returns how many are present, and stores whether those are one stretch. */
static unsigned count_present(const unsigned char *states, unsigned pages, bool *in_order)
{
    const uint64_t low_bits = 0x0101010101010101;
    unsigned present = 0, stretches = 0;
    uint64_t before = 0;
    for (unsigned i = 0; i < pages; i += 8) {
        uint64_t word;
        memcpy(&word, states + i, 8);
        word &= low_bits;
        present += (unsigned)(word * low_bits >> 56);
        stretches += (unsigned)((word & ~(word << 8 | before >> 56)) * low_bits >> 56);
        before = word;
    }
    *in_order = stretches == 1;
    return present;
}

/* The advice goes first: a page that is still untouched after that will not be huge. */
static void withdraw(struct pf_huge_entry *entry, char *at)
{
    struct pf_huge_page granted = entry->page;
    pf_huge_store(entry, (struct pf_huge_page){.mode = PF_HUGE_WITHHELD, .forked = granted.forked});
    pf_huge_advise(at, at + pf_huge_size);
    if (!entry->advised && !pf_vm_resident_bytes(at, pf_huge_size, pf_os_base_page_size()))
        return;
    pf_huge_store(entry, granted);
    pf_huge_advise(at, at + pf_huge_size);
}

static bool is_dense(const char *at)
{
    const struct pf_huge_entry *entry = pf_huge_entry(at);
    return entry && pf_huge_is_dense(&entry->page, pass.credit.pages);
}

/* What the kernel is asked of one page, with no lock held. */
struct sight {
    unsigned present, own, written;
    bool in_order, was_proved;
};

static struct sight look_at(const char *at, struct pf_huge_page page, const unsigned char *states)
{
    enum { SETTLED_MS = 16 };
    unsigned pages = pass.credit.pages;
    struct sight sight = {0};
    sight.present = count_present(states, pages, &sight.in_order);
    sight.own = (unsigned)pf_min(page.own, sight.present);
    if (pf_huge_wants_owners(&page, sight.present, pages, pass.is_review, pass.now_ms)) {
        /* pagemap is closed to a process that has given up privileges, or has no /proc. */
        int own = pf_os_own_pages(at, pages);
        sight.own = own >= 0      ? (unsigned)own
                    : page.forked ? 0
                                  : pf_os_written_pages(at, pages, pass.is_review);
    }
    pf_huge_observe(&page, sight.present, sight.own, pass.now_ms);
    sight.was_proved = pf_huge_wants_proof(&page, pages, pass.now_ms);
    if (!sight.was_proved)
        return sight;
    uint64_t began_ns = pf_os_now_ns();
    sight.written =
        pf_os_written_pages(at, pages, pass.is_review && pass.now_ms - page.changed_ms >= SETTLED_MS);
    pass.proving_ns += pf_os_now_ns() - began_ns;
    return sight;
}

static void act_on(char *at, const struct sight *sight)
{
    struct pf_huge_entry *entry = pf_huge_entry(at);
    struct pf_huge_page page = entry->page;
    unsigned pages = pass.credit.pages;
    bool was_dense = pf_huge_is_dense(&page, pages);
    page.in_order = sight->in_order;
    pf_huge_observe(&page, sight->present, sight->own, pass.now_ms);
    if (sight->was_proved)
        pf_huge_prove(&page, sight->written, pages, pass.now_ms);
    pf_huge_store(entry, page);
    /* mremap would cancel the debt of a watched page, so those get no credit. */
    bool is_queued = (!entry->is_watched || pf_huge_is_dense(&page, pages)) &&
                     pf_huge_wants_collapse(&page, &pass.credit, pass.now_ms);
    if (!is_queued && pass.now_ms - page.changed_ms >= COLD_MS && !is_dense(at - pf_huge_size))
        entry->hints |= PF_HINT_COLD;

    pass.progress += !was_dense && pf_huge_is_dense(&page, pages);
    if (pass.front_count < MAX_FRONTS && pf_huge_is_front(&page, pages, pass.now_ms))
        pass.fronts[pass.front_count++] = (struct front){.at = at};
    if (pass.is_short && pf_huge_is_stale(&page, pass.now_ms))
        withdraw(entry, at);
    else if (pass.queued < MAX_QUEUED && is_queued)
        pass.queue[pass.queued++] = at;
    else if (pass.is_review && page.mode == PF_HUGE_WITHHELD && page.own >= pages / 16)
        short_of_credit = true;
}

static void scan_run(char *start, size_t count)
{
    static unsigned char states[STATES_AT_ONCE];
    struct {
        struct pf_huge_page page;
        uint8_t epoch;
        struct sight sight;
    } seen[MOST_AT_ONCE];
    size_t size = pf_huge_size;
    pf_huge_lock();
    for (size_t i = 0; i < count; i++) {
        seen[i].page = pf_huge_entry(start + i * size)->page;
        seen[i].epoch = pf_huge_entry(start + i * size)->epoch;
    }
    pf_huge_unlock();
    if (syscall(SYS_mincore, start, count * size, states) != 0)
        return;
    for (size_t i = 0; i < count; i++)
        seen[i].sight = look_at(start + i * size, seen[i].page, states + i * pass.credit.pages);

    /* A page that was granted meanwhile may have looked full only because it was huge. */
    pf_huge_lock();
    for (size_t i = 0; i < count; i++) {
        const struct pf_huge_entry *entry = pf_huge_entry(start + i * size);
        if (entry->epoch == seen[i].epoch && entry->page.mode == seen[i].page.mode)
            act_on(start + i * size, &seen[i].sight);
    }
    pf_huge_unlock();
}

/* Most of the open pages are parts of arrays that the program leaves alone. Those are looked at less often.
 */
static bool is_due(const char *at)
{
    enum { COLD_EVERY = 8 };
    unsigned hints = pf_huge_hints(at);
    if (!(hints & PF_HINT_OPEN))
        return false;
    pass.open++;
    return pass.is_review || !(hints & PF_HINT_COLD) || pass.number % COLD_EVERY == 0;
}

static void scan_range(const struct pf_range *range)
{
    size_t size = pf_huge_size, most = pf_min(STATES_AT_ONCE / pass.credit.pages, MOST_AT_ONCE);
    char *at = (char *)pf_align_up((uintptr_t)range->start, size);
    while (at + size <= pf_range_end(range) && !pf_worker_serve()) {
        while (at + size <= pf_range_end(range) && !is_due(at))
            at += size;
        size_t count = 0;
        while (count < most && at + (count + 1) * size <= pf_range_end(range) && is_due(at + count * size))
            count++;
        if (count)
            scan_run(at, count);
        at += count * size;
    }
}

static size_t advance(struct front front)
{
    enum { FAR_BEHIND = 64 };
    ptrdiff_t step = front.downwards ? -(ptrdiff_t)pf_huge_size : (ptrdiff_t)pf_huge_size;
    size_t behind = 0;
    while (behind < FAR_BEHIND && is_dense(front.at - (ptrdiff_t)(behind + 1) * step))
        behind++;
    const struct pf_huge_entry *last = pf_huge_entry(front.at - step);
    bool follows_unproven = !behind && last && last->page.mode == PF_HUGE_GRANTED && last->page.present;
    struct pf_credit credit = pf_huge_credit();
    size_t window = pf_credit_window(&credit, pass.front_count, behind, follows_unproven);
    if (pf_huge_grant_fresh(front.at + step, window, front.downwards, pf_credit_left(&credit, 10)))
        short_of_credit = true;
    return pf_huge_credit().debt - credit.debt;
}

/* Whether the dense pages above it were filled before it. */
static bool descends(const char *at)
{
    uint32_t changed_ms = pf_huge_entry(at)->page.changed_ms;
    for (size_t i = 1; i <= MOST_AT_ONCE && is_dense(at + i * pf_huge_size); i++)
        if ((int32_t)(changed_ms - pf_huge_entry(at + i * pf_huge_size)->page.changed_ms) > 0)
            return true;
    return false;
}

/* Of the pages that have just changed, only the ends of a run are fronts. That shows once all are seen. */
static void keep_ends(void)
{
    size_t kept = 0;
    pf_huge_lock();
    for (size_t i = 0; i < pass.front_count; i++) {
        char *at = pass.fronts[i].at;
        bool is_top = !is_dense(at + pf_huge_size);
        if (is_top || (!is_dense(at - pf_huge_size) && descends(at)))
            pass.fronts[kept++] = (struct front){at, !is_top};
    }
    pf_huge_unlock();
    pass.front_count = kept;
}

/* Returns whether any window grew. */
static bool advance_fronts(void)
{
    size_t granted = 0;
    keep_ends();
    for (size_t i = 0; i < pass.front_count; i++) {
        pf_huge_lock();
        granted += advance(pass.fronts[i]);
        pf_huge_unlock();
    }
    return granted;
}

/* Grants the first few of the queue from `first` on, if they are neighbours and still want it. Returns how
 * many. */
static size_t prepare_run(size_t first, size_t most, uint8_t epochs[LONGEST_RUN])
{
    size_t count = 0;
    char *start = pass.queue[first];
    pf_huge_lock();
    for (; count < most && first + count < pass.queued; count++) {
        struct pf_huge_entry *entry = pf_huge_entry(pass.queue[first + count]);
        struct pf_huge_page page = entry->page;
        struct pf_credit credit = pf_huge_credit();
        if (pass.queue[first + count] != start + count * pf_huge_size || page.mode == PF_HUGE_UNTRACKED ||
            !pf_huge_wants_collapse(&page, &credit, pass.now_ms))
            break;
        if (page.mode == PF_HUGE_WITHHELD) {
            pf_huge_grant(&page, credit.pages);
            pf_usage_count_promotion(pf_huge_size);
        }
        pf_huge_store(entry, page);
        epochs[count] = entry->epoch;
    }
    pf_huge_advise(start, start + count * pf_huge_size);
    pf_huge_unlock();
    return count;
}

static void record_collapse(char *at, uint8_t epoch, int error)
{
    pf_huge_lock();
    struct pf_huge_entry *entry = pf_huge_entry(at);
    struct pf_huge_page page = entry->page;
    page.is_huge = !error;
    page.forked &= error != 0;
    page.failures = error ? (uint8_t)pf_min(page.failures + 1U, UINT8_MAX) : 0;
    page.collapsed_ms = pass.now_ms;
    if (entry->epoch == epoch) {
        pf_huge_store(entry, page);
        if (!error && can_collapse())
            pf_huge_spare_mappings(at);
    }
    pf_huge_unlock();
}

/* One call for a run is cheap, above all where it is huge already, but does not tell which page failed.
 * Before Linux 6.1 the advice is all that can be given, and khugepaged follows it in its own time. */
static void collapse_run(char *start, size_t count, const uint8_t *epochs)
{
    size_t size = pf_huge_size;
    int whole = can_collapse() ? pf_vm_collapse(start, count * size) : 0;
    for (size_t i = 0; i < count; i++) {
        int error = whole && whole != -ENOMEM && count > 1 ? pf_vm_collapse(start + i * size, size) : whole;
        record_collapse(start + i * size, epochs[i], error);
    }
    if (whole == -ENOMEM)
        history.no_memory_until_ns = pf_os_now_ns() + 2 * LONGEST_PERIOD;
}

/* Returns whether any are left. */
static bool collapse_queued(uint64_t until_ns, size_t longest_run)
{
    uint8_t epochs[LONGEST_RUN];
    size_t done = 0;
    while (done < pass.queued && !pf_worker_serve()) {
        uint64_t now = pf_os_now_ns();
        if (now < history.no_memory_until_ns)
            return false;
        if (now > until_ns)
            break;
        size_t count = prepare_run(done, longest_run, epochs);
        if (count)
            collapse_run(pass.queue[done], count, epochs);
        done += pf_max(count, 1);
    }
    return done < pass.queued || pass.queued == MAX_QUEUED;
}

/* Returns whether it should go on at once. */
static bool attend_to_queue(uint64_t now, uint64_t scan_ns)
{
    if (!pass.queued || !history.queued_ns)
        history.queued_ns = pass.queued ? now : 0;
    bool fronts_advance = now - history.advanced_ns < FRONTS_LAST;
    if (!pass.queued || (fronts_advance && now - history.queued_ns < LONGEST_DEFERRAL))
        return pass.queued;
    bool more = collapse_queued(now + pf_max(fronts_advance ? PF_MS : 20 * PF_MS, 4 * scan_ns),
                                fronts_advance ? 1 : LONGEST_RUN);
    history.queued_ns = more ? history.queued_ns : 0;
    return more;
}

static void scan_all(bool is_review)
{
    pass.now_ms = (uint32_t)pf_os_now_ms();
    pass.is_review = is_review;
    pass.number++;
    pass.proving_ns = 0;
    pass.is_short = atomic_exchange(&short_of_credit, false);
    pass.open = pass.progress = pass.front_count = pass.queued = 0;
    pf_huge_lock();
    pass.credit = pf_huge_credit();
    pf_huge_unlock();
    PF_EACH_RANGE (range) {
        /* What can only be collapsed is in no hurry. */
        if (range.backing.source == PF_SOURCE_THP && range.is_watched && !is_review && !history.queued_ns)
            pass.open++;
        else if (range.backing.source == PF_SOURCE_THP)
            scan_range(&range);
    }
}

/* While the process does not grow, only an occasional review can find anything: a child that has gone, or
 * contents. The period grows with the time since the last sign of filling, and so bounds the share of a run
 * that is lost to lateness. Passes take a twelfth of a CPU, or if they are long a third, while they achieve
 * something or the process grows fast, and otherwise a fiftieth. */
static uint64_t scan(void)
{
    static uint64_t pause_until_ns, rest_until_ns;
    size_t resident = pf_allowance_update();
    uint64_t now = pf_os_now_ns();
    bool is_news = atomic_exchange(&has_news, false),
         has_grown = !resident || pf_max(resident, history.resident) - pf_min(resident, history.resident) >=
                                      NOTABLE_GROWTH;
    bool is_review = now >= history.review_ns;
    if (is_news)
        history.active_ns = history.advanced_ns = now;
    bool is_filling = resident > history.resident + pf_max(8 * PF_MIB, resident / 64);
    if ((has_grown && now >= (is_filling ? pause_until_ns : rest_until_ns)) || is_review ||
        history.queued_ns) {
        uint64_t cpu_before = pf_os_thread_cpu_ns();
        history.resident = resident;
        scan_all(is_review);
        bool has_advanced = advance_fronts();
        if (has_advanced)
            history.advanced_ns = pf_os_now_ns();
        if (pass.progress || has_advanced)
            history.active_ns = history.progress_ns = now;
        uint64_t spent = pf_os_thread_cpu_ns() - cpu_before;
        pause_until_ns = now + pf_max(3 * spent, pf_min(12 * spent, LONGEST_NEEDLESS_PAUSE));
        rest_until_ns = now - history.progress_ns < REVIEW_PERIOD ? pause_until_ns : now + 50 * spent;
        /* Proofs become rare by themselves, and must not put off the look at other pages. */
        uint64_t looking =
            now - history.progress_ns < 5 * REVIEW_PERIOD ? 0 : spent - pf_min(spent, pass.proving_ns);
        if (is_review)
            history.review_ns =
                now + pf_max(pf_min(REVIEW_PERIOD + (now - history.active_ns) / 64, 2 * LONGEST_PERIOD),
                             3 * spent + 100 * looking);
        if (attend_to_queue(pf_os_now_ns(), spent))
            return SHORTEST_PERIOD;
        if (!pass.open && !pf_worker_serve())
            return PF_NEVER;
    }
    return pf_min(SHORTEST_PERIOD + (now - history.active_ns) / 64, LONGEST_PERIOD);
}

void pf_promotion_scan_soon(bool is_short_of_credit)
{
    static struct pf_task task = {.run = scan};
    if (is_short_of_credit && !short_of_credit)
        short_of_credit = true;
    has_news = true;
    if (!pf_worker_schedule(&task, SHORTEST_PERIOD) && is_short_of_credit && pf_worker_has_failed())
        pf_note(PF_NOTE_INFO, "worker",
                "pagefit could start no thread, so only the first few MiB and what memset fills are on large "
                "pages. "
                "--pages with a size needs none");
}
