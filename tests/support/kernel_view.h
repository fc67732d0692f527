/* What the kernel says of this process. It shares no code with pagefit, so that it can judge it. */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define MIB ((size_t)1 << 20)

/* Ends a test program with status 1 unless `condition` holds. */
#define REQUIRE(condition)                                                                                   \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(1)))

struct kernel_view {
    size_t resident;  /* bytes in memory, hugetlb included */
    size_t thp;       /* of those, on PMD-size transparent huge pages */
    size_t hugetlb;   /* of those, on hugetlb pages */
    size_t page_size; /* the largest KernelPageSize */
};

struct kernel_view view_process(void);

/* Sums /proc/self/smaps over every mapping that overlaps the range. While pagefit's worker exists and the
 * range is not yet on large pages, it waits until nothing has been promoted for two seconds. */
struct kernel_view view_range(const void *start, size_t size);

/* The same over every mapping that holds part of one of `count` blocks of `size` bytes. */
struct kernel_view view_blocks(void *const *blocks, size_t count, size_t size);

/* The share of resident bytes that is on THP or hugetlb pages, from 0 to 100. */
int large_percent(struct kernel_view view);

/* The number after "NAME:" in a file such as /proc/meminfo, or -1. */
long proc_field(const char *path, const char *name);
