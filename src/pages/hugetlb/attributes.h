/* What the program has asked of hugetlb pages that must stay, because the heap is kept. The kernel records
 * nothing for part of a huge page, so it is recorded here, and passed on to ordinary memory that takes the
 * pages' place: in a forked child, above all. Each call takes the registry's lock. */
#pragma once

#include "pages/registry.h"

/* Whether the range overlaps hugetlb pages of a kept heap. */
bool pf_attributes_needed(const void *start, size_t size);

/* Whether pf_attributes_advise can stand in for this advice. */
bool pf_attributes_cover(int advice);

/* madvise on a hugetlb part of the heap. Other advice is ignored. Returns 0 or -ENOMEM. */
int pf_attributes_advise(const struct pf_range *part, int advice);

/* mprotect. Returns 0 or -errno: -EINVAL if only part of a huge page would change. */
int pf_attributes_protect(char *start, size_t size, int protection);

/* Lets us read and write a hugetlb part whatever its protection, and puts that back. */
void pf_attributes_lift(const struct pf_range *part);
void pf_attributes_restore(const struct pf_range *part);

/* Whether a forked child is to get none of the range's contents. */
bool pf_attributes_hide(const char *start, size_t size);

/* For a hugetlb part that the program has freed. */
void pf_attributes_reset(const struct pf_range *part);

/* For a part that has become ordinary memory. A forked child first gets what fork would have done. */
void pf_attributes_pass_on(const struct pf_range *part, bool in_child);
