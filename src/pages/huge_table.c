#include "pages/huge_table.h"

#include "base/lock.h"
#include "os/process.h"
#include "os/vm.h"
#include "pages/allowance.h"
#include "pages/candidates.h"

#include <sched.h>
#include <sys/mman.h>

/* With huge pages of 2 MiB, a leaf covers 32 GiB, and all of them 48 bits. */
enum { LEAF_SHIFT = 14, LEAF_ENTRIES = 1 << LEAF_SHIFT, LEAVES = 1 << 13, MANY_ADVICE_CHANGES = 8192 };

atomic_size_t pf_huge_size;

static struct pf_huge_entry *_Atomic leaves[LEAVES];
static struct pf_lock lock;
static PF_THREAD_LOCAL volatile bool has_lock;
static unsigned pages_in_huge;
static size_t debt, waste;
static long advice_changes; /* between neighbours */

struct pf_huge_entry *pf_huge_entry(const void *address)
{
    size_t size = atomic_load_explicit(&pf_huge_size, memory_order_relaxed);
    uintptr_t index = size ? (uintptr_t)address >> __builtin_ctzl(size) : UINTPTR_MAX;
    struct pf_huge_entry *leaf =
        index >> LEAF_SHIFT < LEAVES
            ? atomic_load_explicit(&leaves[index >> LEAF_SHIFT], memory_order_acquire)
            : NULL;
    return leaf ? &leaf[index % LEAF_ENTRIES] : NULL;
}

unsigned pf_huge_hints(const void *address)
{
    const struct pf_huge_entry *entry = pf_huge_entry(address);
    return entry ? atomic_load_explicit(&entry->hints, memory_order_relaxed) : 0;
}

bool pf_huge_any_hint(const char *start, const char *end, unsigned hints)
{
    size_t size = atomic_load_explicit(&pf_huge_size, memory_order_relaxed);
    for (uintptr_t at = (uintptr_t)start; size && at < (uintptr_t)end && at >> 48 == 0;) {
        if (pf_huge_hints((void *)at) & hints)
            return true;
        size_t step = pf_huge_entry((void *)at) ? size : size << LEAF_SHIFT;
        at = pf_align_down(at, step) + step;
    }
    return false;
}

/* In the child of a raw clone it may stay locked for good. */
bool pf_huge_try_lock(void)
{
    enum { TRIES = 2000 };
    if (has_lock)
        return false;
    has_lock = true;
    for (int i = 0; i < TRIES; i++) {
        if (pf_trylock(&lock))
            return true;
        sched_yield();
    }
    return has_lock = false;
}

void pf_huge_lock(void)
{
    has_lock = true;
    pf_lock(&lock);
}

void pf_huge_unlock(void)
{
    pf_unlock(&lock);
    has_lock = false;
}

bool pf_huge_lock_held(void)
{
    return has_lock;
}

bool pf_huge_cover(const char *start, const char *end)
{
    size_t size = pf_page_sizes()->pmd;
    pages_in_huge = (unsigned)(size / pf_page_sizes()->base);
    pf_huge_size = size;
    uintptr_t last = ((uintptr_t)end - 1) / size >> LEAF_SHIFT;
    for (uintptr_t leaf = (uintptr_t)start / size >> LEAF_SHIFT; leaf <= last; leaf++) {
        if (last < LEAVES && !leaves[leaf])
            leaves[leaf] = pf_vm_map_table(LEAF_ENTRIES * sizeof(struct pf_huge_entry));
        if (last >= LEAVES || !leaves[leaf])
            return false;
    }
    return true;
}

static uint8_t hints_for(const struct pf_huge_page *page)
{
    bool is_tracked = !page->refused && (page->mode == PF_HUGE_WITHHELD || page->mode == PF_HUGE_GRANTED);
    return (is_tracked && page->mode == PF_HUGE_WITHHELD && !page->present ? PF_HINT_FRESH : 0) |
           (is_tracked && !pf_huge_is_dense(page, pages_in_huge) ? PF_HINT_UNPROVEN : 0) |
           (pf_huge_is_open(page, pages_in_huge) ? PF_HINT_OPEN : 0) |
           (page->mode == PF_HUGE_AS_PLAIN && !page->own ? PF_HINT_AS_PLAIN : 0) |
           (page->mode != PF_HUGE_UNTRACKED ? PF_HINT_TRACKED : 0);
}

void pf_huge_store(struct pf_huge_entry *entry, struct pf_huge_page page)
{
    debt = debt + pf_huge_debt(&page, pages_in_huge) - pf_huge_debt(&entry->page, pages_in_huge);
    waste = waste + page.unproven - entry->page.unproven;
    entry->page = page;
    unsigned hints = (hints_for(&page) & ~(entry->is_watched ? PF_HINT_FRESH : 0)) |
                     (entry->is_adopted ? PF_HINT_ADOPTED : 0);
    atomic_store_explicit(&entry->hints, (uint8_t)hints, memory_order_relaxed);
}

struct pf_credit pf_huge_credit(void)
{
    struct pf_allowance allowance = pf_allowance(SIZE_MAX);
    size_t base = pf_huge_size / pages_in_huge;
    return (struct pf_credit){pages_in_huge, debt, allowance.credit / base, waste, allowance.waste / base};
}

static bool is_advised(const char *at)
{
    const struct pf_huge_entry *entry = pf_huge_entry(at);
    return entry && entry->advised;
}

void pf_huge_set_advised(const char *at, bool advised)
{
    if (is_advised(at) == advised)
        return;
    advice_changes += (is_advised(at - pf_huge_size) == advised ? -1 : 1) +
                      (is_advised(at + pf_huge_size) == advised ? -1 : 1);
    pf_huge_entry(at)->advised = advised;
}

static bool needs_advice(const char *at, bool advice)
{
    const struct pf_huge_entry *entry = pf_huge_entry(at);
    if (!entry || entry->page.mode == PF_HUGE_UNTRACKED || entry->page.refused || entry->is_watched ||
        entry->advised == advice)
        return false;
    return advice ? entry->page.mode != PF_HUGE_WITHHELD && !entry->page.is_huge
                  : entry->page.mode == PF_HUGE_WITHHELD;
}

static void give_advice(char *start, const char *end, bool advice)
{
    if (pf_vm_advise(start, (size_t)(end - start), advice ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) == 0)
        for (const char *at = start; at < end; at += pf_huge_size)
            pf_huge_set_advised(at, advice);
}

void pf_huge_advise(char *start, const char *end)
{
    size_t size = pf_huge_size;
    for (char *at = (char *)pf_align_down((uintptr_t)start, size); at < end;) {
        char *run = at;
        bool advice = !is_advised(at);
        while (at < end && needs_advice(at, advice))
            at += size;
        if (run < at)
            give_advice(run, at, advice);
        else
            at += size;
    }
}

void pf_huge_spare_mappings(char *at)
{
    if (advice_changes > MANY_ADVICE_CHANGES && is_advised(at) && !is_advised(at - pf_huge_size))
        give_advice(at, at + pf_huge_size, false);
}

size_t pf_huge_grant_fresh(char *at, size_t count, bool downwards, size_t most)
{
    size_t size = pf_huge_size, done = 0;
    uint32_t now_ms = (uint32_t)pf_os_now_ms();
    for (; done < count; done++) {
        char *next = downwards ? at - done * size : at + done * size;
        if (!(pf_huge_hints(next) & PF_HINT_FRESH))
            continue;
        if (!most--)
            break;
        struct pf_huge_entry *entry = pf_huge_entry(next);
        struct pf_huge_page page = entry->page;
        pf_huge_grant(&page, pages_in_huge);
        page.changed_ms = now_ms;
        pf_huge_store(entry, page);
    }
    char *lowest = downwards ? at + size - done * size : at;
    pf_huge_advise(lowest, lowest + done * size);
    return count - done;
}
