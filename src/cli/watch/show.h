/* An observation, as text and as JSON. */
#pragma once

#include "cli/watch/observation.h"

/* It lists the busiest `most_threads`. Returns 0 or -errno. */
int pf_observation_print(struct pf_observation *seen, size_t most_threads);

/* One line. */
void pf_observation_print_json(const struct pf_observation *seen);
