/* Address windows. Each is far from all others and from the kernel's own choices, so what is mapped in one is
 * contiguous with no address space set aside. */
#pragma once

#include <stddef.h>

enum { PF_ADDRESS_WINDOWS = 260 };

/* The first addresses in a window that the registry does not have. */
char *pf_window_gap(unsigned window, size_t size, size_t alignment);
