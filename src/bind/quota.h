/* A team that is larger than its cgroup's CPU quota, as in a container on a large host. Threads that spin
 * while they wait use the quota up, and then all of them stop. The team keeps its size, which may decide its
 * sums. */
#pragma once

#include <stdbool.h>

/* If a team of this size on each of `ranks` exceeds the quota, it leaves a note with the size to use. */
bool pf_quota_is_exceeded(unsigned team_size, unsigned ranks);

/* Before an OpenMP runtime reads its variables: has it wait passively if its default team would exceed the
 * quota, unless the user has chosen how it waits. */
void pf_quota_stop_spinning(unsigned team_size, unsigned ranks);
