/* What fork does to this folder's state. The registry and the table of huge pages stay locked across it. */
#pragma once

void pf_pages_before_fork(void);
void pf_pages_after_fork_in_parent(void);
void pf_pages_after_fork_in_child(void);
