/* Gets and returns ranges on the best pages that can be had. What it maps is in the registry. Nothing here
 * allocates, and no ordinary page is touched. */
#pragma once

#include "pages/registry.h"
#include "pages/request.h"
#include "pages/windows.h"

#include <sys/mman.h>

/* Whether a mapping or segment is large enough to look into. Small processes come here, so it reads nothing.
 */
static inline bool pf_worth_large_pages(const struct pf_page_choice *choice, size_t size)
{
    return size >= (choice->page_size > PF_PAGES_BASE ? pf_min(choice->page_size, 2 * PF_MIB) : 2 * PF_MIB);
}

static inline int pf_region_protection(enum pf_region region)
{
    return PROT_READ | (region == PF_REGION_TEXT ? PROT_EXEC : PROT_WRITE);
}

/* Falls back now, as the region's first large page would later. Under --strict that ends the process. */
void pf_pages_check(enum pf_region region, const struct pf_page_choice *choice);

/* Maps at least `size` bytes, anywhere, on one kind of page. Returns 0 or -ENOMEM. */
int pf_pages_map(const struct pf_request *request, struct pf_range *out);

/* Maps base pages without reading what else the machine has, which a small process need not pay for. */
int pf_pages_map_small(enum pf_region region, size_t size, size_t alignment, struct pf_range *out);

/* Whether a page of this kind could be had now. */
bool pf_pages_available(struct pf_backing backing);

/* Maps at least `size` bytes at `start`, and stores how many. When a pool runs dry, the rest is on the next
 * best pages. Returns 0, -ENOMEM, or -EEXIST if the addresses cannot be used. */
int pf_pages_map_at(const struct pf_request *request, char *start, size_t *mapped);

/* Where in an address window pf_pages_map_at is likely to succeed. */
char *pf_pages_hint(unsigned window, const struct pf_request *request);

/* Narrows a registered range to whole pages. It may come out empty. */
void pf_pages_narrow(char **start, char **end);

/* Unmaps whole pages. The caller holds no lock. */
void pf_pages_unmap(char *start, size_t size);

/* Asks the kernel to fault an ordinary range in on `backing`, which is THP or base pages. */
void pf_pages_advise(char *start, size_t size, struct pf_backing backing);

/* The same for a range of new pages, which on THP are then looked after: see pages/promotion.h. */
void pf_pages_prepare(const struct pf_range *range);

/* Unmaps a range that the program has never had. */
void pf_pages_drop(char *start, size_t size);

/* Gives whole base pages back, and leaves them mapped. Returns false if they stay. The caller holds no lock.
 */
bool pf_pages_discard(char *start, size_t size);

/* Undoes what pf_pages_advise did to keep smaller THP apart, so that the range is one mapping again. */
void pf_pages_rejoin(char *start, size_t size);

/* Puts fresh pages behind a registered range, without the protection and advice that the program gave it.
 * A kept heap only loses the protection. Returns false if the kernel refused, and then the range is unfit for
 * use. The caller holds no lock. */
bool pf_pages_reset(char *start, size_t size);

/* Moves registered pages without copying, and leaves `from` empty. Returns false if it could not, and then
 * `from` is intact and `to` is mapped. The caller holds no lock. */
bool pf_pages_move(char *from, char *to, size_t size);
