/* --mount: hugetlb pages from files on hugetlbfs. */
#pragma once

#include "config/config.h"

/* Opens a file for each page size that the regions ask for. It loads libhugetlbfs. */
void pf_mounts_open(const struct pf_config *config);
