/* Follows the program's teams, and moves each thread to its place.
 *
 * The places belong to one team, the leading one: the outermost team of the first thread that starts any.
 * Nested teams and those of other threads would have to share them, and so are left free. */
#pragma once

#include "os/modules.h"

/* In the thread that starts a region of at most `team_size` threads. Returns whether its team leads. */
bool pf_team_begin(unsigned team_size);

/* In each thread of the team, before its work. Once the thread has its place, this makes no system call. */
void pf_team_join(bool leading, unsigned index, unsigned team_size);

/* In the thread that called pf_team_begin. */
void pf_team_end(void);

/* Gives the caller the job's mask until it next joins a team. */
void pf_team_unpin(void);

/* Whether the caller is at work in a team, or is a plain thread that the user had pinned. */
bool pf_team_at_work(void);

/* Tells whether LLVM's runtime will announce its teams. */
void pf_team_set_ompt_active(bool active);

/* What a new thread is to be. */
struct pf_new_thread {
    bool of_runtime;           /* OpenMP's */
    int slot;                  /* its number among the plain threads that are pinned, or -1 */
    unsigned index, team_size; /* in the leading team, if nothing else will tell it; or 0 */
};

/* In the creator of a thread that will run `routine`; then in that thread, or in the creator if it fails. */
struct pf_new_thread pf_team_expect_thread(const void *routine);
void pf_team_thread_started(struct pf_new_thread thread);
void pf_team_thread_failed(struct pf_new_thread thread);

/* A worker of a runtime that announces no region, as its creator sees it. */
struct pf_unannounced_member {
    unsigned index, team_size;
    bool is_nested;
    const void *const *creators_team; /* not NULL while the creator is in a region */
};

/* Instead of pf_team_expect_thread. It also places the creator and the earlier workers. */
struct pf_new_thread pf_team_expect_member(const struct pf_unannounced_member *member);

/* For the API: makes the caller's teams the leading ones, and pins the caller for good. */
void pf_team_take_lead(void);
int pf_team_hold(int place);

/* For the child of a fork. */
void pf_teams_reset(void);
