/* Thread binding's steps in the life of a process. See runtime/runtime.h for what each may do. */
#pragma once

#include "bind/policy.h"

/* Takes the caller's mask as the job's. */
void pf_bind_start(const struct pf_bind_settings *settings);
void pf_bind_before_main(void);

/* The child gets the job's mask, and starts with no team. */
void pf_bind_before_fork(void);
void pf_bind_after_fork_in_child(void);
