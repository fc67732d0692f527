/* The worker's periodic check on a pinned team, so that a pin never costs anyone a core.
 *
 * It follows changes to the job's mask. Under `auto` it also frees the team's first thread during serial
 * work, where other jobs would have theirs on the same CPU, and all the threads while they wait for their
 * CPUs. */
#pragma once

#include "base/util.h"

/* For the first thread, as it begins and ends each outermost region. */
void pf_bind_monitor_set_in_region(bool in_region);

/* For a thread that has just been given fewer CPUs than the job has. */
void pf_bind_monitor_start(bool is_first_thread);

/* For the report: returns why the team has mostly been free; or else NULL, and puts it back in its places. */
const char *pf_bind_monitor_end(void);

/* For the child of a fork. */
void pf_bind_monitor_reset(void);
