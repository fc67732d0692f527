/* Takes an observation. */
#pragma once

#include "cli/watch/observation.h"

/* Looks for about `ms`. Returns 0, -ESRCH if the process has ended, or -EACCES if it is not this user's to
 * read. */
int pf_observe(int pid, uint64_t ms, struct pf_observation *out);
