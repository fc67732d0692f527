/* A statically linked libgomp has no entry point that could be wrapped. But it shows each worker's number and
 * team in the argument that it gives pthread_create. */
#pragma once

#include "bind/teams.h"

/* In the creator of a thread. Returns whether that is such a worker. */
bool pf_gomp_recognise_worker(const void *routine, const void *argument, struct pf_unannounced_member *out);
