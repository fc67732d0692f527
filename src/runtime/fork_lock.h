/* The lock that is held across fork, and while the program registers fork handlers. Its holder blocks
 * signals. */
#pragma once

void pf_fork_lock(void);
void pf_fork_unlock(void);
