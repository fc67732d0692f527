/* When the migration engine runs, and on which thread. */
#pragma once

#include "numa/engine.h"

enum pf_migration_state {
    PF_MIGRATION_OFF,
    PF_MIGRATION_NEEDLESS,    /* there is one node */
    PF_MIGRATION_UNAVAILABLE, /* the figures have the trouble */
    PF_MIGRATION_RUNNING,
    PF_MIGRATION_STOPPED,
};

struct pf_migration_status {
    enum pf_migration_state state;
    struct pf_engine_figures figures;
    uint64_t iterations; /* the rounds that followed the end of one */
};

/* Takes the tuning from the settings, before any other call. */
void pf_migration_setup(const struct pf_migration_tuning *tuning);

/* It does nothing if it runs already. Returns the state that results. It must not run inside malloc. */
enum pf_migration_state pf_migration_start(void);

/* Waits for a round that is under way. */
void pf_migration_stop(void);

/* For --migrate on: starts it, unless it has been started before. */
void pf_migration_start_once(void);

/* The settings, until they are changed here. */
struct pf_migration_tuning pf_migration_tuning(void);
void pf_migration_tune(const struct pf_migration_tuning *tuning);

/* In the thread that is about to start an outermost parallel region. `code` tells the region from others, or
 * is NULL. */
void pf_migration_before_region(const void *code);

/* The program says that an iteration has ended. From then on, nothing else starts a round. */
void pf_migration_step(void);

/* Looks where the threads are, unless that has just been done. */
void pf_migration_find_threads(void);

/* Appends the counts to a file. Returns 0, or -errno. */
int pf_migration_write_counts(int fd);

/* The program has bound a thread's memory to some nodes, which the engine could only undo. It takes no lock.
 */
void pf_migration_give_way(void);

/* As of the last round. It never waits for one, nor for long in a signal handler. */
struct pf_migration_status pf_migration_status(void);

void pf_numa_after_fork_in_child(void);
