/* Detects libraries that intercept munmap, mremap and madvise, as MPI libraries do. Their hooks may run only
 * in the program's own threads. Nothing here allocates. */
#pragma once

#include <stdbool.h>

/* Records the unhooked state. Call it before any library's constructor runs. */
void pf_hooks_start(void);

/* Whether a library interposes those functions, has patched their code, or has patched our GOT entries for
 * them. */
bool pf_hooks_are_present(void);
