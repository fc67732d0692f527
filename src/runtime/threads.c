#include "runtime/threads.h"

#include "base/thread_state.h"
#include "bind/pins.h"
#include "counters/threads.h"
#include "heap/heap.h"
#include "job/role.h"
#include "job/settings.h"
#include "os/clone.h"
#include "os/worker.h"
#include "pages/huge_table.h"
#include "pages/registry.h"
#include "runtime/steps.h"
#include "sample/profiler.h"
#include "stack/stack.h"

#include <errno.h>
#include <unistd.h>

static pid_t known_process;
static atomic_bool has_made_threads;

void pf_threads_reset(void)
{
    known_process = getpid();
    has_made_threads = false;
}

bool pf_runtime_knows_process(void)
{
    return known_process == getpid();
}

void pf_runtime_before_thread(const void *routine)
{
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    has_made_threads = true;
    pf_worker_resume(true);
    pf_start_late_steps(routine);
    pf_thread_state_restore(&state);
}

void pf_runtime_thread_started(void)
{
    const struct pf_page_choice *choice = pf_region_choice(PF_REGION_STACK);
    int saved = errno;
    if (choice)
        pf_stack_fit_thread(choice);
    else if (pf_has_openmp())
        pf_stack_adopt_thread();
    pf_sampler_thread_started();
    pf_profiler_thread_started();
    errno = saved;
}

bool pf_runtime_holds_locks(void)
{
    return pf_registry_held() || pf_heap_lock_held() || pf_huge_lock_held() || pf_pins_lock_held();
}

bool pf_runtime_prepare_single_thread(void)
{
    int saved = errno;
    /* A program that has changed its root may have no /proc to count them by. */
    unsigned threads = pf_runtime_knows_process() && !pf_runtime_holds_locks() ? pf_program_threads() : 2;
    bool alone = threads ? threads == 1 : !has_made_threads;
    if (alone)
        pf_counters_leave_worker();
    errno = saved;
    return alone;
}

bool pf_runtime_suspend_worker(void)
{
    bool alone = pf_worker_is_running() && pf_runtime_prepare_single_thread();
    if (alone)
        pf_worker_suspend();
    return alone;
}

void pf_runtime_confine(void)
{
    if (!pf_runtime_knows_process() || pf_runtime_holds_locks())
        return;
    if (pf_worker_is_running())
        pf_runtime_prepare_single_thread();
    pf_worker_suspend();
    pf_clone_forbid();
}
