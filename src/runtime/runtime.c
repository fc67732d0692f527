#include "runtime/runtime.h"

#include "base/thread_state.h"
#include "bind/binding.h"
#include "heap/heap.h"
#include "job/job.h"
#include "job/settings.h"
#include "numa/migration.h"
#include "os/debug_tools.h"
#include "os/fatal_signals.h"
#include "os/memlock.h"
#include "os/modules.h"
#include "os/process.h"
#include "os/worker.h"
#include "pages/adopt.h"
#include "pages/fork.h"
#include "pages/hugetlb/pool.h"
#include "pages/promotion.h"
#include "results/results.h"
#include "results/snapshots.h"
#include "results/streams.h"
#include "runtime/fork_lock.h"
#include "runtime/steps.h"
#include "runtime/threads.h"
#include "sample/fork.h"
#include "sample/profiler.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* glibc's lock on the list of streams. fork takes it after our handler, while its holder may be waiting for
 * a stream whose holder is in malloc. So it is taken before the heap's locks, as glibc does for its own. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

static struct {
    char **argv, **envp;
    atomic_bool has_settings, handles_forks;
    struct pf_ending ending;
} state;

static void read_settings(char *const *argv, char **envp)
{
    pf_settings_read(argv, envp);
    pf_hugetlb_share_among((unsigned)pf_own_rank()->local_rank, (unsigned)pf_own_rank()->local_size);
    pf_migration_setup(&pf_settings()->tuning);
    pf_runtime_handle_forks();
    state.has_settings = true;
}

static void join_job(void)
{
    if (!state.has_settings)
        read_settings(state.argv && state.argv[0] ? state.argv : (char *[]){"", NULL}, state.envp);
    pf_job_join(state.envp);
}

static void reset_os(void)
{
    pf_worker_after_fork_in_child();
    pf_modules_after_fork_in_child();
    pf_memlock_after_fork_in_child();
    pf_fork_forget_registrations();
}

static void prepare_worker_for_fork(void)
{
    pf_worker_before_fork(pf_worker_is_running() && pf_runtime_prepare_single_thread());
}

static void end_worker(void)
{
    pf_worker_end_process(pf_runtime_holds_locks());
}

static void write_results(void)
{
    state.ending.with_locks = pf_runtime_holds_locks();
    pf_results_write(state.ending);
}

static void start_os(void)
{
    pf_start_os(state.envp);
}

static void finish_by_signal(int signal);

static void catch_signals(void)
{
    if (pf_results_are_wanted() && !pf_settings()->excluded)
        pf_fatal_signals_catch((struct pf_fatal_hooks){finish_by_signal, pf_runtime_holds_locks});
}

enum phase { START, BEFORE_MAIN, BEFORE_FORK, IN_PARENT, IN_CHILD, AT_EXIT, PHASES };

/* BEFORE_FORK and AT_EXIT run from the last row to the first, and the other phases from the first to the
 * last. So BEFORE_FORK takes locks in the order of docs/architecture.md. A child may touch no memory of the
 * program's before the row of pages, which gives it its hugetlb memory. */
/* clang-format off */
static const struct component {
    void (*steps[PHASES])(void);
    bool always; /* it starts in an excluded program too */
} components[] = {
    /* os */        {.steps = {[START] = start_os, [IN_CHILD] = reset_os}, .always = true},
    /* settings */  {.steps = {[START] = join_job}, .always = true},
    /* pages */     {.steps = {[START] = pf_start_pages, [BEFORE_MAIN] = pf_open_mounts,
                      [BEFORE_FORK] = pf_pages_before_fork, [IN_PARENT] = pf_pages_after_fork_in_parent,
                      [IN_CHILD] = pf_pages_after_fork_in_child}},
    /* heap */      {.steps = {[START] = pf_start_heap,
                      [BEFORE_FORK] = pf_heap_before_fork, [IN_PARENT] = pf_heap_after_fork_in_parent,
                      [IN_CHILD] = pf_heap_after_fork_in_child}},
    /* stdio */     {.steps = {[BEFORE_FORK] = _IO_list_lock, [IN_PARENT] = _IO_list_unlock,
                      [IN_CHILD] = _IO_list_resetlock}},
    /* job */       {.steps = {[IN_CHILD] = pf_job_after_fork_in_child}},
    /* threads */   {.steps = {[IN_CHILD] = pf_threads_reset}},
    /* results */   {.steps = {[START] = pf_start_results, [IN_CHILD] = pf_streams_after_fork_in_child,
                      [AT_EXIT] = write_results}, .always = true},
    /* signals */   {.steps = {[START] = catch_signals, [IN_CHILD] = pf_fatal_signals_after_fork_in_child}},
    /* image */     {.steps = {[START] = pf_start_image, [BEFORE_MAIN] = pf_scan_image_before_main}},
    /* adoption */  {.steps = {[START] = pf_adopt_start, [IN_CHILD] = pf_adopt_after_fork_in_child}},
    /* stack */     {.steps = {[START] = pf_start_stack, [BEFORE_MAIN] = pf_watch_stack}},
    /* sample */    {.steps = {[BEFORE_MAIN] = pf_prepare_profiler, [IN_CHILD] = pf_sample_after_fork_in_child}},
    /* worker */    {.steps = {[BEFORE_MAIN] = pf_worker_allow,
                      [BEFORE_FORK] = prepare_worker_for_fork, [IN_PARENT] = pf_worker_after_fork_in_parent,
                      [AT_EXIT] = end_worker}},
    /* bind */      {.steps = {[START] = pf_start_bind, [BEFORE_MAIN] = pf_bind_before_main,
                      [BEFORE_FORK] = pf_bind_before_fork, [IN_CHILD] = pf_bind_after_fork_in_child}},
    /* numa */      {.steps = {[BEFORE_MAIN] = pf_start_numa, [IN_CHILD] = pf_numa_after_fork_in_child}},
    /* reserve */   {.steps = {[BEFORE_MAIN] = pf_map_reserve}},
    /* counters */  {.steps = {[START] = pf_start_counters, [BEFORE_MAIN] = pf_count_application,
                      [IN_CHILD] = pf_count_child}},
    /* snapshots */ {.steps = {[BEFORE_MAIN] = pf_prepare_for_any_end, [IN_CHILD] = pf_snapshots_after_fork_in_child}},
    /* promotion */ {.steps = {[IN_PARENT] = pf_promotion_resume, [IN_CHILD] = pf_promotion_resume}},
};
/* clang-format on */

static void run(enum phase phase)
{
    bool backwards = phase == BEFORE_FORK || phase == AT_EXIT;
    for (size_t i = 0; i < PF_COUNT(components); i++) {
        const struct component *component = &components[backwards ? PF_COUNT(components) - 1 - i : i];
        if (component->steps[phase] && (phase != START || component->always || !pf_settings()->excluded))
            component->steps[phase]();
    }
}

static void run_in_clean_state(enum phase phase)
{
    struct pf_thread_state saved;
    pf_thread_state_save(&saved);
    run(phase);
    pf_thread_state_restore(&saved);
}

void pf_runtime_start(char **argv, char **envp)
{
    state.argv = argv;
    state.envp = envp;
    run_in_clean_state(START);
    if (!pf_settings()->excluded)
        pf_set_active();
}

void pf_runtime_before_main(void)
{
    if (pf_is_active())
        run_in_clean_state(BEFORE_MAIN);
}

void pf_runtime_objects_loaded(void)
{
    int saved = errno;
    pf_profiler_objects_changed();
    if (pf_is_active())
        pf_scan_image();
    errno = saved;
}

static void finish(struct pf_ending ending)
{
    static atomic_int finished_in;
    pf_fatal_signals_begin_exit();
    if (pf_os_is_filtered() || !pf_runtime_knows_process() ||
        atomic_exchange(&finished_in, getpid()) == getpid())
        return;
    state.ending = ending;
    run_in_clean_state(AT_EXIT);
}

static void finish_by_signal(int signal)
{
    finish((struct pf_ending){.abrupt = true, .signal = signal});
}

void pf_runtime_finish(bool abrupt)
{
    finish((struct pf_ending){.abrupt = abrupt});
}

static void before_fork(void)
{
    int saved = errno;
    pf_fork_lock();
    pf_fork_await_registrations();
    run(BEFORE_FORK);
    errno = saved;
}

static void after_fork(enum phase phase)
{
    int saved = errno;
    run(phase);
    pf_fork_unlock();
    errno = saved;
}

static void in_parent(void)
{
    after_fork(IN_PARENT);
}

static void in_child(void)
{
    after_fork(IN_CHILD);
}

void pf_runtime_handle_forks(void)
{
    if (atomic_exchange(&state.handles_forks, true))
        return;
    pf_threads_reset();
    pthread_atfork(before_fork, in_parent, in_child);
}

static void init_without_shim(void)
{
    read_settings((char *[]){program_invocation_name, NULL}, environ);
    if (!pf_sanitizer_is_present() && !pf_valgrind_is_present())
        pf_worker_allow();
}

void pf_runtime_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!state.has_settings)
        pthread_once(&once, init_without_shim);
}

void pf_runtime_init_binding(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pf_runtime_init();
    if (!pf_is_active())
        pthread_once(&once, pf_start_bind);
}
