#include "pages/promotion_policy.h"

enum { SETTLING_MS = 50, STALE_MS = 100, LONGEST_PROOF_GAP_MS = 8000, MOST_DOUBLINGS = 8 };

static size_t room(size_t spent, size_t limit, unsigned tenths)
{
    size_t share = limit / 10 * tenths;
    return share - pf_min(share, spent);
}

static size_t pages_left(const struct pf_credit *credit, unsigned tenths)
{
    return pf_min(room(credit->debt, credit->debt_limit, tenths),
                  room(credit->waste, credit->waste_limit, tenths));
}

size_t pf_credit_left(const struct pf_credit *credit, unsigned tenths)
{
    return pages_left(credit, tenths) / credit->pages;
}

/* Threads will start all over a large block, so its head gets little. Some credit always stays for fronts. */
size_t pf_credit_for_block(const struct pf_credit *credit, size_t wanted)
{
    enum { HEAD = 4 };
    size_t left = pf_credit_left(credit, 7);
    return pf_min(left, wanted <= 2 * left ? wanted : HEAD);
}

/* A window grows with the run behind it, so that a lone full page lures little. Windows that are filled with
 * zeroes never pay back, and get no more than half of the credit. */
size_t pf_credit_window(const struct pf_credit *credit, size_t fronts, size_t behind, bool follows_unproven)
{
    if (follows_unproven && !pf_credit_left(credit, 5))
        return 0;
    size_t all = pf_min(credit->debt_limit, credit->waste_limit) / credit->pages;
    return pf_max(pf_min(all / pf_max(fronts, 1), 4 + 2 * behind), 1);
}

void pf_huge_grant(struct pf_huge_page *page, unsigned pages)
{
    page->mode = PF_HUGE_GRANTED;
    page->unproven = (uint16_t)(pages - page->used);
}

void pf_huge_prove(struct pf_huge_page *page, unsigned used, unsigned pages, uint32_t now_ms)
{
    page->proved_ms = now_ms;
    if (used <= page->used)
        return;
    page->used = (uint16_t)used;
    page->unproven = (uint16_t)pf_min(page->unproven, pages - used);
    page->changed_ms = now_ms;
}

/* Only on base pages does presence prove a touch, and not for what is left of a huge page. */
void pf_huge_observe(struct pf_huge_page *page, unsigned present, unsigned own, uint32_t now_ms)
{
    if (present != page->present || (own != page->own && !page->forked))
        page->changed_ms = now_ms;
    page->present = (uint16_t)present;
    page->own = (uint16_t)own;
    page->forked &= present != 0;
    if (page->mode != PF_HUGE_WITHHELD)
        return;
    page->unproven = (uint16_t)pf_min(page->unproven, present);
    page->used = (uint16_t)(own - pf_min(own, page->unproven));
}

/* It counts as touched, so that it is not granted again as a fresh one would be. */
void pf_huge_discard_part(struct pf_huge_page *page, uint32_t now_ms)
{
    bool held_any = page->present || page->is_huge || page->mode == PF_HUGE_GRANTED;
    *page = (struct pf_huge_page){.mode = page->mode == PF_HUGE_EAGER ? PF_HUGE_EAGER : PF_HUGE_WITHHELD,
                                  .forked = page->forked,
                                  .refused = page->refused,
                                  .present = held_any,
                                  .unproven = page->unproven,
                                  .changed_ms = now_ms};
}

bool pf_huge_is_open(const struct pf_huge_page *page, unsigned pages)
{
    return page->mode != PF_HUGE_UNTRACKED && !page->refused &&
           (!page->is_huge || page->unproven > pages / 64);
}

bool pf_huge_wants_owners(const struct pf_huge_page *page, unsigned present, unsigned pages, bool is_review,
                          uint32_t now_ms)
{
    if (present < (page->mode != PF_HUGE_WITHHELD ? 1 : is_review ? pages / 16 : pages / 2))
        return false;
    bool may_have_changed = page->own != present && (is_review || now_ms - page->changed_ms < SETTLING_MS);
    return present != page->present || may_have_changed;
}

/* The longer a page has stayed as it is, the rarer the attempts. */
bool pf_huge_wants_proof(const struct pf_huge_page *page, unsigned pages, uint32_t now_ms)
{
    uint32_t gap = (uint32_t)pf_min((now_ms - page->changed_ms) / 2, LONGEST_PROOF_GAP_MS);
    return page->unproven > pages / 64 && page->present == pages && (page->own == pages || page->forked) &&
           (gap <= 1 || now_ms - page->proved_ms >= gap);
}

static bool can_pay(const struct pf_huge_page *page, const struct pf_credit *credit, uint32_t now_ms)
{
    unsigned missing = credit->pages - page->used;
    if (pf_huge_is_dense(page, credit->pages))
        return missing <= page->unproven || missing <= room(credit->waste, credit->waste_limit, 10);
    /* Credit that has no better use goes to such as the last page of an array, or of an arena. */
    bool is_partly_filled = page->own >= credit->pages / (page->in_order ? 16 : 3);
    return is_partly_filled && now_ms - page->changed_ms >= SETTLING_MS &&
           missing <= page->unproven + pages_left(credit, 5);
}

bool pf_huge_wants_collapse(const struct pf_huge_page *page, const struct pf_credit *credit, uint32_t now_ms)
{
    unsigned pages = credit->pages;
    bool backs_off = page->failures && now_ms - page->collapsed_ms < (uint32_t)SETTLING_MS << pf_min(
                                                                         page->failures - 1U, MOST_DOUBLINGS);
    /* A collapse would copy what a child still shares. */
    bool is_shared = page->forked && (unsigned)(page->present - page->own) > pages / 64;
    if (page->is_huge || page->refused || !page->own || backs_off || is_shared)
        return false;
    if (page->mode == PF_HUGE_WITHHELD)
        return can_pay(page, credit, now_ms);
    return page->mode != PF_HUGE_AS_PLAIN || page->own >= pages - pages / 13;
}

bool pf_huge_is_stale(const struct pf_huge_page *page, uint32_t now_ms)
{
    return page->mode == PF_HUGE_GRANTED && !page->present && !page->used &&
           now_ms - page->changed_ms >= STALE_MS;
}

bool pf_huge_is_front(const struct pf_huge_page *page, unsigned pages, uint32_t now_ms)
{
    if (now_ms - page->changed_ms >= SETTLING_MS)
        return false;
    return pf_huge_is_dense(page, pages) ||
           (page->mode == PF_HUGE_WITHHELD && page->in_order && page->present >= pages / 8);
}
