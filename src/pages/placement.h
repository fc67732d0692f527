/* --place: the nodes of new pages in the heap and .bss. No policy here binds, so a full node never ends the
 * job. Nothing here allocates. */
#pragma once

#include "base/placement.h"
#include "pages/registry.h"

/* Applies it to what is there, and to the heap from now on. It does nothing for first touch or on one node.
 */
void pf_placement_start(struct pf_node_choice place);

/* Whether pages go to the node that first touches them. */
bool pf_placement_is_first_touch(void);

/* Applies it to a new mapping, if that is the heap's, before anything can touch it. */
void pf_placement_apply(const struct pf_range *fresh);

/* Applies it to the .bss of libraries that have come since. */
void pf_placement_apply_to_new_objects(void);
