/* The masks of this process's threads: which of them pagefit has narrowed, and which are the program's own
 * doing. */
#pragma once

#include "bind/plan.h"

#include <pthread.h>

/* Rises whenever a thread that knew its place must look again. */
unsigned pf_pins_generation(void);
void pf_pins_invalidate(void);

/* Takes the caller's mask as the job's. */
void pf_pins_start(void);
const struct pf_cpuset *pf_pins_job_mask(void);
/* Looks whether the job's mask has been changed from outside, and if so gives all listed threads the new one.
 */
void pf_pins_follow_job_mask(void);
unsigned pf_pins_job_mask_changes(void);

/* Says what PF_PLACE_SHARE stands for. It is the same in every plan for one mask. */
void pf_pins_set_share(const struct pf_cpuset *share);

/* pf_pins_follow_job_mask, if any thread was ever pinned. */
void pf_pins_refresh_if_narrowed(void);
/* For the child of a fork: gives the forking thread the job's mask, and forgets the others. */
void pf_pins_reset(void);

/* Frees one pinned thread within its rank's share, until it moves again; 0 puts it back. */
void pf_pins_relax(int tid);
/* Gives all pinned threads the job's mask, or their places again. */
void pf_pins_yield(bool on);
/* Stores the ids of some threads whose place is one CPU, and returns how many there are in all. */
size_t pf_pins_list(int *tids, size_t capacity, size_t skip);

/* Moves the thread that has called pf_pin_set_member with `index`. */
void pf_pins_move_member(unsigned index, int place);

/* The rest of this block is about the calling thread. Between the first two calls, others can find it. */
void pf_pin_enter(void);
void pf_pin_leave(void);
void pf_pin_set_member(unsigned index);

/* Returns 0, -EBUSY if the program has chosen the thread's mask, or the kernel's error. */
int pf_pin_move(int place);

/* Moves it at the program's request, whatever its mask. With `hold`, pf_pin_move then leaves it there. */
int pf_pin_force(int place, bool hold);

/* Gives a pinned thread the job's mask while it starts a thread or a program, which inherit it. Call
 * pf_pin_narrow with the result. Both leave errno alone, and a child of vfork may call them. */
bool pf_pin_widen(void);
void pf_pin_narrow(bool widened);

/* For the affinity interposers: a thread of this process by its id, or by its handle if the id is 0. */
struct pf_pin_target {
    int tid;
    pthread_t handle;
};

/* Code at `caller` has read a thread's mask. Returns whether to tell it `mask` instead. A pin is shown to a
 * caller that is `at_work` or asked for it, but never to an OpenMP runtime. */
bool pf_pin_program_asked(struct pf_pin_target target, bool at_work, const void *caller,
                          struct pf_cpuset *mask);
/* Sets a thread's mask for the program, and notes that. Returns 0, or -errno if the thread is not listed or
 * the kernel refuses. */
int pf_pin_program_sets(struct pf_pin_target target, const struct pf_cpuset *mask);

bool pf_pins_lock_held(void);
