/* The policy of this process, and its plans for the team sizes seen so far. */
#pragma once

#include "bind/plan.h"

/* One thread's part of a plan. The text lives as long as the process. */
struct pf_placement {
    int place;
    struct pf_slice policy;
    const char *reason;
};

/* Takes the policy from the settings. It allocates nothing. */
void pf_plans_start(void);
void pf_plans_after_fork(void);

/* Whether the user named a policy that binds, and nothing has set it aside. */
bool pf_plans_are_explicit(void);

/* Whether the pins are pagefit's own choice, and so give way to other work. */
bool pf_plans_may_yield(void);

/* Pins nothing from now on. The first `reason` is kept; it must live as long as the process. */
void pf_plans_stand_down(const char *reason);

/* Finds out what a team of up to `team_size` needs. It is for the thread that starts the team. */
void pf_plans_prepare(unsigned team_size);

/* Never fails: without a plan it leaves a note, and the thread stays free. */
struct pf_placement pf_plans_place(unsigned index, unsigned team_size, bool open_ended);

/* The place of a thread that no plan covers: PF_PLACE_SHARE or PF_PLACE_FREE. */
int pf_plans_elsewhere(void);

/* For the API: a plan for any policy, which the caller frees. Errors are those of pagefit_bind. */
int pf_plans_try(const char *policy, unsigned team_size, struct pf_plan **out);

/* Makes a policy that pf_plans_try has accepted the policy of this process. Returns 0 or -ENOMEM. */
int pf_plans_adopt(const char *policy);
