/* The policy of this process, and its plans for the team sizes seen so far. */
#pragma once

#include "bind/plan.h"
#include "config/rank.h"

/* One thread's part of a plan. The text lives as long as the process. */
struct pf_thread_place {
    int place;
    struct pf_slice policy;
    const char *reason;
};

struct pf_bind_settings {
    const char *policy; /* as for --bind */
    bool pthreads;      /* pin plain threads too */
    bool monitor;       /* have the worker check on pinned threads: see bind/monitor.h */
    unsigned team_size; /* the default for OMP_NUM_THREADS, or 0 */
    struct pf_rank rank;
};

/* Copies the settings. It allocates nothing. */
void pf_bind_policy_start(const struct pf_bind_settings *given);
const struct pf_bind_settings *pf_bind_settings(void);
/* For the child of a fork. */
void pf_bind_policy_reset_lock(void);

/* Whether the user named a policy that binds, and nothing has set it aside. */
bool pf_bind_policy_is_explicit(void);

/* Whether the pins are pagefit's own choice, and so give way to other work. */
bool pf_bind_policy_may_yield(void);

/* Pins nothing from now on. The first `reason` is kept; it must live as long as the process. */
void pf_bind_policy_disable(const char *reason);

/* Finds out what a team of up to `team_size` needs. It is for the thread that starts the team. */
void pf_bind_policy_prepare(unsigned team_size);

/* Never fails: without a plan it leaves a note, and the thread stays free. */
struct pf_thread_place pf_bind_policy_place(unsigned index, unsigned team_size, bool open_ended);

/* The place of a thread that no plan covers: PF_PLACE_SHARE or PF_PLACE_FREE. */
int pf_bind_policy_default_place(void);

/* For the API: a plan for any policy, which the caller frees. Errors are those of pagefit_bind. */
int pf_bind_policy_try(const char *policy, unsigned team_size, struct pf_plan **out);

/* Makes a policy that pf_bind_policy_try has accepted the policy of this process. Returns 0 or -ENOMEM. */
int pf_bind_policy_adopt(const char *policy);
