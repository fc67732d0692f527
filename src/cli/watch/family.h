/* A process of this user's and those that descend from it, as /proc lists them. */
#pragma once

#include "os/task_stat.h"

struct pf_family {
    size_t count;
    struct pf_relative {
        int pid;
        struct pf_task_stat stat;
    } * of; /* the caller frees it. The process itself is the first */
};

/* Returns 0, -ESRCH or -EACCES. */
int pf_family_of(int pid, struct pf_family *out);
