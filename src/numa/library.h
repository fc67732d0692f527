/* libnuma. Once it is loaded, its calls on policies and pages are bare system calls, which malloc may make.
 */
#pragma once

#include "base/library.h"
#include "base/util.h"

#if PF_HAVE_LIBNUMA
#include <numa.h>
#include <numaif.h>
#else
#include <linux/mempolicy.h>
int numa_available(void), numa_distance(int from, int to);
long mbind(void *start, unsigned long size, int mode, const unsigned long *nodes, unsigned long bits,
           unsigned flags);
long get_mempolicy(int *mode, unsigned long *nodes, unsigned long bits, void *address, unsigned flags);
long move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status, int flags);
#endif

#define PF_LIBNUMA_SYMBOLS(X) X(numa_available) X(numa_distance) X(mbind) X(get_mempolicy) X(move_pages)

struct pf_libnuma {
    PF_LIBNUMA_SYMBOLS(PF_LIBRARY_POINTER)
};

/* The functions, which are NULL until pf_libnuma_load has found them. */
const struct pf_libnuma *pf_libnuma(void);

/* Returns NULL, or why it cannot be used. It allocates. */
const char *pf_libnuma_load(void);

/* Whether the library itself is there, whatever the kernel allows. */
bool pf_libnuma_loads(void);

/* Stores the node number of each page, or a negated errno value. Returns 0 or -errno. */
int pf_libnuma_locate(size_t count, void **pages, int *nodes);
