/* The lock that is held across fork, and while the program registers fork handlers. Its holder blocks
 * signals. */
#pragma once

void pf_fork_lock(void);
void pf_fork_unlock(void);

/* Around pthread_atfork; for a fork that has the lock; and for its child. */
void pf_fork_begin_registration(void);
void pf_fork_end_registration(void);
void pf_fork_await_registrations(void);
void pf_fork_forget_registrations(void);
