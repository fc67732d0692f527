/* Emulates mlockall so that it skips the address space that pagefit has added. Nothing here allocates. */
#pragma once

#include "base/util.h"

/* How much this process may lock; SIZE_MAX for any amount. */
size_t pf_os_lock_limit(void);

/* Narrows a range to the first part of it that the program uses. Returns false if there is none. */
typedef bool pf_use_finder(char **start, char **end);

/* Like mlockall with MCL_CURRENT in `flags`. Returns 0, or -1 and sets errno. */
int pf_os_lock_programs_memory(int flags, size_t limit, pf_use_finder *next_in_use);

/* Records whether MCL_FUTURE and MCL_ONFAULT are in effect. */
void pf_os_set_future_locked(bool locked, bool on_fault);
bool pf_os_future_is_locked(void);
/* Whether the kernel fills each new mapping with pages at once. */
bool pf_os_future_is_populated(void);

/* A child does not inherit MCL_FUTURE. */
void pf_memlock_after_fork_in_child(void);
