/* When a running job's report is written. These are pure functions of the job's age, in milliseconds. */
#pragma once

#include "base/util.h"

/* The age at which the next write is due, after one at `last_ms`, or 0 for none. The ranks of a large job
 * write more seldom, and each at its own moment. */
uint64_t pf_next_write_ms(uint64_t last_ms, int rank, int rank_count);
