/* What fork does to this folder's state. */
#pragma once

/* The child starts with no sampling, no consumers and no profile. No lock of this folder is taken before a
 * fork. */
void pf_sample_after_fork_in_child(void);
