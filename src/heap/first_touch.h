/* Keeps a reused block from defeating first touch, on a machine with several nodes.
 *
 * A block that gets its predecessor's pages gets their nodes too. That is right for the temporaries that a
 * solver allocates at every step, and new pages would cost it a fault each. It is wrong for an array that
 * follows an input buffer. So a chunk gets new pages unless it is steadily reused for the same sizes. */
#pragma once

#include "heap/span.h"

/* For a large block that is about to be handed out. The caller holds no lock. */
void pf_first_touch_restore(const struct pf_span *span);

/* Whether reuse can put a block on the wrong node. */
bool pf_first_touch_matters(void);
