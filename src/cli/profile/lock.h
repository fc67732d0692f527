/* Lets one command at a time change a program's profiles, among all the hosts that share the home. Readers
 * need no lock, since a profile is replaced whole. */
#pragma once

#include "config/profile_store.h"

struct pf_profile_lock {
    int fd;
    char folder[PF_CONFIG_PATH_MAX], path[PF_CONFIG_PATH_MAX];
};

/* Makes the folder of the file `profile`, and waits for its lock. Returns 0 or -errno. If the process ends
 * with the lock, the next one waits some seconds. */
int pf_profile_lock(const char *profile, struct pf_profile_lock *out);

/* Removes the folder too, if it is empty. */
void pf_profile_unlock(const struct pf_profile_lock *lock);
