/* Page migration, one round at a time: count references, infer owners, decide, move, and sleep once placement
 * is stable. The caller decides when rounds are due. A process has one engine, used by one thread at a time.
 */
#pragma once

#include "numa/area.h"
#include "numa/sleep.h"

struct pf_engine_figures {
    bool asleep, balancer_excluded; /* the hot areas are exempt from automatic NUMA balancing */
    uint64_t rounds, sleeps, thread_moves;
    uint64_t pages_moved, bytes_moved;
    unsigned most_moves;
    uint64_t busy_ns;
    struct pf_locality before; /* up to the first move */
    struct pf_locality after;  /* the latest measurement since the last move */
    uint64_t held_bytes[PF_HELD_COUNT];
    const char *trouble; /* why samples are missing, or NULL */
};

struct pf_engine;

/* Starts sampling. The engine updates `figures`, which must outlive it. `expects_team` says that the program
 * will start more threads. On failure it returns NULL, with the reason in `figures`. */
struct pf_engine *pf_engine_open(struct pf_engine_figures *figures, bool expects_team);

/* Returns the areas to automatic NUMA balancing, and frees the engine. */
void pf_engine_close(struct pf_engine *engine);

/* Runs one round. Returns the nanoseconds that it took, without the time spent moving pages. */
uint64_t pf_engine_round(struct pf_engine *engine, const struct pf_migration_tuning *tuning);

/* Checks which node each thread runs on; the next round acts on those that have migrated. Returns the
 * nanoseconds that it took. */
uint64_t pf_engine_find_threads(struct pf_engine *engine, const struct pf_migration_tuning *tuning);

/* Whether some counts still belong to a node that their thread has left. */
bool pf_engine_has_old_counts(const struct pf_engine *engine);

/* Writes the counts of each cell that has some, as lines of CSV. Returns 0 or -errno. */
int pf_engine_write_counts(const struct pf_engine *engine, int fd);
#define PF_COUNTS_HEADING "round,address,bytes,page_node,user_node,references\n"
