/* Calls on single base pages fail on hugetlb, or silently do nothing. Before one, the huge pages that it
 * touches become ordinary memory for good. Under a kept heap, only those of the heap do that nobody
 * has touched. */
#pragma once

#include "pages/registry.h"

/* More than our frames and libc's take, on either side of one of them. */
#define PF_STACK_MARGIN (64 * PF_KIB)

/* Whether the range overlaps private hugetlb memory. It takes no lock while the process has none. */
bool pf_demote_needed(const void *start, size_t size);

/* `call` names the cause, for the note. If the pages cannot be exchanged they stay, and the program's call
 * gets the kernel's own answer. */
void pf_demote(const char *start, size_t size, const char *call);

/* The same for the pages around the caller's frame, which a coroutine may have got from malloc. Returns false
 * if the frame is still on such pages. */
bool pf_demote_own_stack(void);

/* The same for all pages, before a fork beside threads that cannot be stopped. It does nothing if a device
 * has pinned any page. */
void pf_demote_for_fork(void);
