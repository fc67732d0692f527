/* A mutex that needs no set-up and never allocates. All zeroes is unlocked. A forked child may unlock
 * what the forking thread locked. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct pf_lock {
    atomic_int state; /* 0 free, 1 held, 2 held and waited for */
};

/* The slow paths of pf_lock and pf_unlock. */
void pf_lock_wait(struct pf_lock *lock);
void pf_lock_wake(struct pf_lock *lock);

static inline bool pf_trylock(struct pf_lock *lock)
{
    int expected = 0;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, 1, memory_order_acquire,
                                                   memory_order_relaxed);
}

static inline void pf_lock(struct pf_lock *lock)
{
    if (!pf_trylock(lock))
        pf_lock_wait(lock);
}

static inline void pf_unlock(struct pf_lock *lock)
{
    if (atomic_exchange_explicit(&lock->state, 0, memory_order_release) == 2)
        pf_lock_wake(lock);
}
