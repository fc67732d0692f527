/* What this process's pages are and hold. It keeps descriptors, so it is for the worker alone. The program
 * may unmap or protect the memory at any time, and that only makes the counts smaller. */
#pragma once

#include "base/util.h"

/* Anonymous resident bytes, or 0 if the kernel will not say. */
size_t pf_os_anonymous_bytes(void);

/* How many of `count` pages are resident and mapped by this process alone. The zero page is not. Returns
 * -errno if the kernel will not say. */
int pf_os_own_pages(const char *start, size_t count);

/* How many of them hold a byte that is not zero, and so must have been written; or fewer, unless `thorough`.
 */
unsigned pf_os_written_pages(const char *start, size_t count, bool thorough);
