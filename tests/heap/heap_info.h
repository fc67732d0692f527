/* mallinfo2, or before glibc 2.33 mallinfo, whose figures end at 2 GiB. */
#pragma once

#include <malloc.h>

#if __GLIBC_PREREQ(2, 33)
#define heap_info mallinfo2
#else
#define heap_info mallinfo
#endif
