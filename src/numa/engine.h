/* Page migration, one round at a time: count, infer, decide, move, and sleep once nothing is left to do. It
 * knows nothing of when rounds are due. One thread at a time may use it, and a process has one. */
#pragma once

#include "numa/area.h"
#include "numa/sleep.h"

struct pf_engine_figures {
    bool asleep, balancer_excluded; /* the hot areas from the kernel's balancer */
    uint64_t rounds, sleeps, thread_moves;
    uint64_t pages_moved, bytes_moved;
    unsigned most_moves;
    uint64_t busy_ns;
    struct pf_locality before; /* up to the first move */
    struct pf_locality after;  /* as last measured since the last */
    uint64_t held_bytes[PF_HELD_COUNT];
    const char *trouble; /* why samples are missing, or NULL */
};

struct pf_engine;

/* Starts sampling. It adds to `figures`, which must outlive it. `expects_team` says that the main thread will
 * not stay alone. Returns NULL, and then `figures` has the trouble. */
struct pf_engine *pf_engine_open(struct pf_engine_figures *figures, bool expects_team);

/* Hands the areas back to the kernel's balancer, and frees the engine. */
void pf_engine_close(struct pf_engine *engine);

/* Both return the nanoseconds that they took, without those of moving pages. */
uint64_t pf_engine_round(struct pf_engine *engine, const struct pf_migration_tuning *tuning);

/* Looks where the threads are. The next round acts on those that have moved for good. */
uint64_t pf_engine_find_threads(struct pf_engine *engine, const struct pf_migration_tuning *tuning);

/* Whether a predictive round would have pages follow a thread. */
bool pf_engine_has_old_counts(const struct pf_engine *engine);

/* Writes the counts of each cell that has some, as lines of CSV. Returns 0 or -errno. */
int pf_engine_write_counts(const struct pf_engine *engine, int fd);
#define PF_COUNTS_HEADING "round,address,bytes,page_node,user_node,references\n"
