/* When free memory goes back to the kernel: at once where it exceeds the allowance, in exchange for what the
 * heap grows by, and otherwise after a delay. The callers hold no lock, and hooks may run. */
#pragma once

#include <stdbool.h>

/* After the arenas have asked for it. */
void pf_release_review(void);

/* Returns whether there was any. */
bool pf_release_all(void);

void pf_release_after_fork(void);
