/* Which pages of this process are resident, and which have been written. Only the worker may call this, since
 * it keeps descriptors open. If the program unmaps or protects the memory meanwhile, the counts are only
 * smaller. */
#pragma once

#include "base/util.h"

/* Anonymous resident bytes, or 0 if /proc is not available. */
size_t pf_os_anonymous_bytes(void);

/* How many of `count` pages are resident and exclusively mapped, which excludes the shared zero page. Returns
 * -errno if pagemap cannot be read. */
int pf_os_own_pages(const char *start, size_t count);

/* How many of `count` pages, a power of two, hold a non-zero byte and so have been written. It is estimated
 * from 64 of them. Unless `thorough`, it may undercount. */
unsigned pf_os_written_pages(const char *start, size_t count, bool thorough);
