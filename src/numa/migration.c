#include "numa/migration.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/thread_state.h"
#include "numa/iterations.h"
#include "os/mempolicy.h"
#include "os/openmp.h"
#include "os/process.h"
#include "os/worker.h"
#include "sample/block_signals.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Deciding takes a tenth of one CPU at most, and looking for threads a fiftieth. */
enum { ROUND_SPACING = 10, SEARCH_SPACING = 50, NS_A_MS = 1000000 };

/* `working` is held through a round, and is taken before `brief`. No fork waits for either. */
static struct {
    struct pf_lock working;
    struct pf_engine *engine;
    struct pf_migration_status status;

    struct pf_lock brief;
    struct pf_migration_status published;
    struct pf_migration_tuning tuning;
    bool is_tuned;

    struct pf_iterations cadence; /* the leading thread's */

    /* What a region's start reads, with no lock. */
    _Atomic enum pf_trigger trigger;
    _Atomic enum pf_executor executor;
    atomic_uint period_ms;
    atomic_uint_least64_t least_gap_ms, last_round_ms, next_search_ms, last_region_ms;
    atomic_bool running, was_asked, program_steps, program_binds;
    atomic_bool is_predictive, has_old_counts, owes_prediction;
    atomic_bool request; /* for the manager */
} migration;

static struct pf_migration_tuning configured;

void pf_migration_setup(const struct pf_migration_tuning *tuning)
{
    configured = *tuning;
}

struct pf_migration_tuning pf_migration_tuning(void)
{
    struct pf_migration_tuning tuning = configured;
    uint64_t mask = pf_signals_block();
    pf_lock(&migration.brief);
    if (migration.is_tuned)
        tuning = migration.tuning;
    pf_unlock(&migration.brief);
    pf_signals_restore(mask);
    return tuning;
}

/* The program's threads get here too, where a handler may call exit, whose own handlers may stop the engine.
 */
struct turn {
    struct pf_thread_state state;
    uint64_t mask;
};

static bool begin_turn(struct turn *turn, bool wait)
{
    turn->mask = pf_signals_block();
    if (wait) {
        pf_lock(&migration.working);
    } else if (!pf_trylock(&migration.working)) {
        pf_signals_restore(turn->mask);
        return false;
    }
    pf_thread_state_save(&turn->state);
    return true;
}

static void end_turn(const struct turn *turn)
{
    pf_lock(&migration.brief);
    migration.published = migration.status;
    pf_unlock(&migration.brief);
    migration.running = migration.engine != NULL;
    migration.has_old_counts = migration.engine && pf_engine_has_old_counts(migration.engine);
    pf_unlock(&migration.working);
    pf_thread_state_restore(&turn->state);
    pf_signals_restore(turn->mask);
}

static void close_engine(const char *why)
{
    if (!migration.engine)
        return;
    pf_engine_close(migration.engine);
    migration.engine = NULL;
    migration.status.state = PF_MIGRATION_STOPPED;
    migration.status.figures.trouble = why;
}

static uint64_t gap_ms(void)
{
    return pf_max(migration.period_ms, migration.least_gap_ms);
}

static bool period_is_over(uint64_t now)
{
    return now >= migration.last_round_ms + gap_ms();
}

static void run_round(bool after_iteration)
{
    struct pf_migration_tuning tuning = pf_migration_tuning();
    struct turn turn;
    if (!begin_turn(&turn, false))
        return;
    if (migration.program_binds)
        close_engine("stopped when the program bound its memory to nodes itself, with set_mempolicy");
    if (atomic_exchange(&migration.owes_prediction, false))
        tuning.policy = PF_CRITERION_PREDICTIVE;
    if (migration.engine) {
        migration.last_round_ms = pf_os_now_ms();
        migration.least_gap_ms = pf_engine_round(migration.engine, &tuning) * ROUND_SPACING / NS_A_MS;
        migration.status.iterations += after_iteration;
    }
    end_turn(&turn);
}

static void find_threads_if_due(uint64_t now)
{
    struct turn turn;
    if (now < migration.next_search_ms || !begin_turn(&turn, false))
        return;
    struct pf_migration_tuning tuning = pf_migration_tuning();
    uint64_t spent = migration.engine ? pf_engine_find_threads(migration.engine, &tuning) : 0;
    migration.next_search_ms = now + pf_max(tuning.period_ms / 2, spent * SEARCH_SPACING / NS_A_MS);
    end_turn(&turn);
}

void pf_migration_find_threads(void)
{
    if (migration.running)
        find_threads_if_due(pf_os_now_ms());
}

/* With trigger=auto, the clock steps in while no region begins: in one long region, or without OpenMP. */
static bool clock_rules(uint64_t now)
{
    enum { SILENT_PERIODS = 4 };
    return migration.trigger == PF_TRIGGER_PERIODIC ||
           (migration.trigger == PF_TRIGGER_AUTO && !migration.program_steps &&
            now >= migration.last_region_ms + SILENT_PERIODS * (uint64_t)migration.period_ms);
}

static bool needs_manager(void)
{
    return migration.running && migration.executor == PF_EXECUTOR_MANAGER;
}

/* The engine finds the threads and their nodes through /proc/self, so it waits while the worker is a process.
 */
static uint64_t manage(void)
{
    enum { LONGEST_WAIT_MS = 250 };
    if (!needs_manager())
        return PF_NEVER;
    if (!pf_in_worker_process()) {
        uint64_t now = pf_os_now_ms();
        find_threads_if_due(now);
        bool requested = atomic_exchange(&migration.request, false);
        if (requested || (clock_rules(now) && period_is_over(now)))
            run_round(requested);
    }
    return pf_min(migration.period_ms / 2 + 1, LONGEST_WAIT_MS) * PF_MS;
}

static struct pf_task manager = {.run = manage};

static void provide_manager(void)
{
    if (!needs_manager() || pf_worker_schedule(&manager, 0))
        return;
    migration.executor = PF_EXECUTOR_MASTER;
    pf_note(PF_NOTE_FALLBACK, "manager",
            "no thread could be started, so the master thread migrates pages between its parallel regions");
}

void pf_migration_tune(const struct pf_migration_tuning *tuning)
{
    uint64_t mask = pf_signals_block();
    pf_lock(&migration.brief);
    migration.tuning = *tuning;
    migration.is_tuned = true;
    migration.is_predictive = tuning->policy == PF_CRITERION_PREDICTIVE;
    migration.trigger = tuning->trigger;
    migration.executor = tuning->thread;
    migration.period_ms = tuning->period_ms;
    pf_unlock(&migration.brief);
    pf_signals_restore(mask);
    provide_manager();
}

static bool expects_team(void)
{
    const char *threads = getenv("OMP_NUM_THREADS");
    return pf_modules_have_openmp() && !(threads && strcmp(threads, "1") == 0);
}

static enum pf_migration_state open_engine(void)
{
    struct pf_engine_figures *figures = &migration.status.figures;
    if (!pf_os_has_several_nodes())
        return PF_MIGRATION_NEEDLESS;
    migration.program_binds = false;
    migration.engine = pf_engine_open(figures, expects_team());
    migration.last_round_ms = pf_os_now_ms();
    return migration.engine ? PF_MIGRATION_RUNNING : PF_MIGRATION_UNAVAILABLE;
}

enum pf_migration_state pf_migration_start(void)
{
    struct pf_migration_tuning tuning = pf_migration_tuning();
    struct turn turn;
    migration.was_asked = true;
    begin_turn(&turn, true);
    if (!migration.engine)
        migration.status.state = open_engine();
    struct pf_migration_status status = migration.status;
    end_turn(&turn);
    if (status.state == PF_MIGRATION_UNAVAILABLE)
        pf_note(PF_NOTE_FALLBACK, "migrate", "pages cannot be migrated, so they stay where they are: %s",
                status.figures.trouble);
    pf_migration_tune(&tuning);
    return status.state;
}

void pf_migration_start_once(void)
{
    if (!atomic_exchange(&migration.was_asked, true))
        pf_migration_start();
}

void pf_migration_stop(void)
{
    struct turn turn;
    begin_turn(&turn, true);
    close_engine(NULL);
    end_turn(&turn);
}

static void reach_boundary(uint64_t now, bool ends_iteration)
{
    bool is_periodic = migration.trigger == PF_TRIGGER_PERIODIC;
    if (migration.executor == PF_EXECUTOR_MASTER) {
        find_threads_if_due(now);
        if (is_periodic ? period_is_over(now) : ends_iteration)
            run_round(!is_periodic);
    } else if (ends_iteration && !is_periodic && !atomic_exchange(&migration.request, true)) {
        pf_worker_resume(false);
        pf_worker_schedule(&manager, 0);
    }
}

void pf_migration_before_region(const void *code)
{
    if (!migration.running || migration.program_steps)
        return;
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    uint64_t now = pf_os_now_ms();
    atomic_store_explicit(&migration.last_region_ms, now, memory_order_relaxed);
    reach_boundary(now,
                   pf_iterations_round_is_due(&migration.cadence, code ? code : &migration, now, gap_ms()));
    pf_thread_state_restore(&state);
}

void pf_migration_step(void)
{
    if (!migration.running)
        return;
    uint64_t now = pf_os_now_ms();
    migration.program_steps = true;
    /* UPMLIB's users are predictive for the one iteration after a move, which the next round must honour. */
    if (migration.has_old_counts && migration.is_predictive)
        migration.owes_prediction = true;
    reach_boundary(now, migration.owes_prediction || period_is_over(now));
}

int pf_migration_write_counts(int fd)
{
    struct turn turn;
    begin_turn(&turn, true);
    int error = migration.engine ? pf_engine_write_counts(migration.engine, fd) : 0;
    end_turn(&turn);
    return error;
}

void pf_migration_give_way(void)
{
    if (migration.running)
        migration.program_binds = true;
}

/* The holder of the lock may be this very thread, interrupted by a signal. */
struct pf_migration_status pf_migration_status(void)
{
    enum { TRIES = 1000 };
    bool locked = false;
    for (int i = 0; i < TRIES && !(locked = pf_trylock(&migration.brief)); i++)
        sched_yield();
    struct pf_migration_status status = migration.published;
    if (locked)
        pf_unlock(&migration.brief);
    return status;
}

/* The child starts afresh with its first thread, if the settings ask for that. */
void pf_numa_after_fork_in_child(void)
{
    if (migration.was_asked || migration.is_tuned)
        memset(&migration, 0, sizeof migration);
}
