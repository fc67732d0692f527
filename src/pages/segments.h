/* System V shared memory. */
#pragma once

#include "pages/registry.h"

#include <sys/ipc.h>

/* Creates the segment that shmget was asked for, on hugetlb. Returns its id, or -1 if the kernel should have
 * the call as it is: the segment exists, is small, is to be on THP, or falls back. */
int pf_segment_create(const struct pf_page_choice *choice, key_t key, size_t size, int flags);

void pf_segment_attached(const struct pf_page_choice *choice, int id, char *start);
void pf_segment_before_detach(const void *start);
