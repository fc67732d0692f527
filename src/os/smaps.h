/* Parses /proc/self/smaps. Nothing here allocates. */
#pragma once

#include "base/memory_use.h"

struct pf_mapping {
    uintptr_t start, end;
    size_t page_size;                  /* above the base size only for hugetlb */
    size_t resident;                   /* hugetlb included */
    size_t pmd_bytes;                  /* of those, on PMD-size THP */
    size_t anonymous, anonymous_large; /* of the resident bytes; private hugetlb is among both */
    enum pf_memory_kind kind;          /* judged by its name and its lower neighbour */
};

/* Calls `visit` for each mapping, lowest first, until it returns false. Returns 0 or -errno. */
int pf_os_each_mapping(bool (*visit)(const struct pf_mapping *mapping, void *context), void *context);

/* The same for any thread or process of this user's. */
int pf_os_each_mapping_of(int tid, bool (*visit)(const struct pf_mapping *mapping, void *context),
                          void *context);

/* Adds a mapping to a process's figures, as memory of that `kind`. */
void pf_os_count_mapping(const struct pf_mapping *mapping, enum pf_memory_kind kind,
                         struct pf_memory_use *use);

/* Returns 0, -EFAULT if nothing is mapped there, or -errno. */
int pf_os_mapping_at(const void *address, struct pf_mapping *out);

/* 1 if the page is mapped as a huge page, 0 if not, or -errno before Linux 6.7. */
int pf_os_page_is_huge(const void *address);
