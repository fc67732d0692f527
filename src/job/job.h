/* A job is the process that `pagefit run` became, its head, and all that descend from it. The head prints
 * the one summary. It may be a mere wrapper script, so the others leave their reports in a mailbox. */
#pragma once

#include "base/util.h"

/* The variable that tells a job's processes of it. It is no option. */
#define PF_JOB_VARIABLE "PAGEFIT_JOB"

/* For the launcher, just before exec: makes this process the head, and sets the variable. `program` is
 * the path to be executed. Returns 0 or -errno. */
int pf_job_open(const char *program);

struct pf_job {
    bool member;
    bool head;
    bool launched;       /* the head, and still the program that the launcher executed */
    int head_rank;       /* or -1 */
    unsigned forks;      /* between the last exec and this process */
    uint64_t started_ms; /* at that exec or fork */
    uint64_t head_started_ms;
};

/* Finds this process's place. It allocates nothing. */
void pf_job_join(char *const *envp);
const struct pf_job *pf_job(void);
void pf_job_after_fork_in_child(void);

/* Returns a new descriptor of the mailbox, or -1 if the head is out of reach: it has ended, or is on another
 * machine. */
int pf_job_open_mailbox(void);
