/* The state of each huge page's worth of the addresses that are meant for THP, and the credit that they use.
 */
#pragma once

#include "pages/promotion_policy.h"

#include <stdatomic.h>

/* What can be read of an entry without the lock. */
enum {
    PF_HINT_FRESH = 1,    /* withheld, and not known to be touched */
    PF_HINT_UNPROVEN = 2, /* withheld or granted, and not dense */
    PF_HINT_OPEN = 4,     /* see pf_huge_is_open */
    PF_HINT_AS_PLAIN = 8, /* and not known to be touched */
    PF_HINT_TRACKED = 16,
    PF_HINT_ADOPTED = 32, /* see pages/adopt.h */
    PF_HINT_COLD = 64,    /* the worker has seen no change for a while. Any store clears it */
};

struct pf_huge_entry {
    struct pf_huge_page page;
    bool advised;    /* the kernel has MADV_HUGEPAGE for it */
    bool is_watched; /* as in struct pf_range */
    bool is_adopted;
    uint8_t epoch; /* rises when its pages go, so that what was seen of them is not believed */
    _Atomic uint8_t hints;
};

/* The size of a huge page; 0 until the first entry is made. */
extern __attribute__((visibility("hidden"))) atomic_size_t pf_huge_size;

/* The entry that holds any address, or NULL if there is none nearby. It takes no lock. */
struct pf_huge_entry *pf_huge_entry(const void *address);
unsigned pf_huge_hints(const void *address);
/* Whether any entry that a range overlaps has one of these hints. */
bool pf_huge_any_hint(const char *start, const char *end, unsigned hints);

/* It comes after the registry's lock. The first may give up, and does in a handler that interrupted the
 * holder. */
bool pf_huge_try_lock(void);
void pf_huge_lock(void);
void pf_huge_unlock(void);
bool pf_huge_lock_held(void);

/* The callers of the rest hold the lock. */

/* Makes room for the entries of a range. Returns false if there is no memory. */
bool pf_huge_cover(const char *start, const char *end);
void pf_huge_store(struct pf_huge_entry *entry, struct pf_huge_page page);
struct pf_credit pf_huge_credit(void);

/* Gives the kernel the advice that the modes of a range call for, where it does not have that yet. */
void pf_huge_advise(char *start, const char *end);
/* Records advice that the kernel has got by other means. */
void pf_huge_set_advised(const char *at, bool advised);
/* Each change of advice takes a mapping, and a huge page stays huge without. So where the changes are many,
 * this takes the advice back from one that has been collapsed. */
void pf_huge_spare_mappings(char *at);

/* Grants up to `most` fresh pages among the `count` from `at` on, or downwards from it. Returns how many were
 * left without. */
size_t pf_huge_grant_fresh(char *at, size_t count, bool downwards, size_t most);
