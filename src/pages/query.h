/* What backs one address, by the kernel's account. */
#pragma once

#include "pages/candidates.h"

/* Returns 0, -EFAULT if nothing is mapped there, -ENOENT if the page is not in memory, or -ENODATA if the
 * kernel cannot tell it from its neighbours. */
int pf_pages_query(const void *address, struct pf_backing *out);
