/* Whether a library watches munmap, mremap and madvise, as MPI libraries do. Its code may run only in the
 * program's own threads. Nothing here allocates. */
#pragma once

#include <stdbool.h>

/* At start-up, before any library's constructor. */
void pf_hooks_start(void);

/* It finds those that define the functions, patch their code, or patch our pointers to them. */
bool pf_hooks_are_present(void);
