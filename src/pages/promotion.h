/* Transparent huge pages for memory that will be filled, and for no other. This is what the rest of the
 * runtime tells it. promotion_scan.c is the worker's part, and promotion_policy.c decides.
 *
 * Any range may be given, whatever of it is tracked. Nothing here allocates or changes errno. */
#pragma once

#include "pages/registry.h"

/* A bit for each region that gets huge pages only on demand. Others get them at their first touch. */
void pf_promotion_setup(unsigned regions);
bool pf_promotion_is_on_demand(enum pf_region region);

/* Advises a range whose pages are new, and looks after it from now on. Returns false if it is not of that
 * kind. */
bool pf_promotion_track(const struct pf_range *range);
/* Before it is unmapped. */
void pf_promotion_forget(char *start, size_t size);

/* The program has been given this range, some of which it has never had. */
void pf_promotion_expect(char *start, size_t size);
/* The same for a block that is known to be filled soon. It gets huge pages even beyond the credit. */
void pf_promotion_expect_fill(char *start, size_t size);
/* Whether at least three quarters of its huge pages are known to be dense. It takes no lock. */
bool pf_promotion_was_filled(const char *start, size_t size);
/* Collapses what has been touched of its granted pages, in the calling thread. */
void pf_promotion_catch_up(char *start, size_t size);
/* The program has given it back, so its own advice no longer applies. */
void pf_promotion_take_back(char *start, size_t size);

/* The calling thread is about to write to all of it. A signal handler may call this. */
void pf_promotion_fill(char *start, size_t size);

/* Both before and after the range's pages are dropped. */
void pf_promotion_discard(char *start, size_t size);
/* The pages have moved, together with their advice. */
void pf_promotion_move(char *from, char *to, size_t size);

/* The program's own MADV_HUGEPAGE, which is done if this returns true; and its MADV_NOHUGEPAGE, which is not.
 */
bool pf_promotion_accept_advice(char *start, size_t size);
void pf_promotion_refuse(char *start, size_t size);

/* Whether this kernel leaves memory on base pages that is read before its first write. */
bool pf_promotion_reads_split(void);

struct pf_promotion_figures {
    size_t thin;     /* resident on base pages, because little around it is */
    size_t unproven; /* resident on huge pages, and not known to be in use */
    size_t forked;   /* on huge pages when the process forked, and not known to be so again */
};

/* Adds those of a range. */
void pf_promotion_measure(const struct pf_range *range, struct pf_promotion_figures *figures);

/* Marks all huge pages as shared, and leaves the table locked. The caller holds the registry's lock. */
void pf_promotion_before_fork(void);
void pf_promotion_unlock(void);
/* Once the worker may start again. */
void pf_promotion_resume(void);

/* The bytes of credit that no huge page is using now. */
size_t pf_promotion_unused_credit(void);
