#include "runtime/fork.h"

#include "base/lock.h"
#include "counters/counters.h"
#include "heap/heap.h"
#include "numa/census.h"
#include "os/memlock.h"
#include "os/modules.h"
#include "os/worker.h"
#include "pages/fork_copy.h"
#include "pages/promotion.h"
#include "pages/registry.h"
#include "pages/usage.h"
#include "runtime/binding.h"
#include "runtime/binding_pins.h"
#include "runtime/job.h"
#include "runtime/migration.h"
#include "runtime/runtime.h"
#include "runtime/streams.h"
#include "sample/fork.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* glibc's lock on the list of streams. fork takes it after our handler, while its holder may be waiting for
 * a stream whose holder is in malloc. So it is taken before the heap's locks, as glibc does for its own. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

static pid_t known_process;
static bool is_child;

/* Held across fork, and while a handler is registered. It guards the mask too. */
static struct pf_lock fork_lock;
static sigset_t programs_mask;

/* A signal handler may fork, and must not do so while this thread holds the locks. Faults cannot wait. */
static void enter(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t others, mask;
    sigfillset(&others);
    for (size_t i = 0; i < PF_COUNT(faults); i++)
        sigdelset(&others, faults[i]);
    pthread_sigmask(SIG_BLOCK, &others, &mask);
    pf_lock(&fork_lock);
    programs_mask = mask;
}

static void leave(void)
{
    sigset_t mask = programs_mask;
    pf_unlock(&fork_lock);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* Beyond 48 handlers, glibc allocates under the lock of their list. From 2.36 on, fork drops that lock for
 * each handler, and takes it again after ours, with the heap locked. Before, it held it throughout, and so it
 * is this lock of ours that would deadlock. */
static bool registration_can_interleave(void)
{
    return strverscmp(gnu_get_libc_version(), "2.36") >= 0;
}

/* Ours must be the first, and a library that is initialised before the shim may register its own. */
void pf_fork_before_registration(void)
{
    pf_fork_setup();
    if (registration_can_interleave())
        enter();
}

void pf_fork_after_registration(void)
{
    if (registration_can_interleave())
        leave();
}

static void before(void)
{
    int saved = errno;
    enter();
    pf_pins_before_fork();
    pf_worker_before_fork(pf_worker_is_running() && pf_runtime_make_ready_for_one_thread());
    _IO_list_lock();
    pf_heap_before_fork();
    pf_registry_lock();
    pf_promotion_before_fork();
    pf_fork_copy_prepare();
    errno = saved;
}

static void in_parent(void)
{
    int saved = errno;
    pf_fork_copy_parent();
    pf_promotion_after_fork();
    pf_registry_unlock();
    pf_heap_after_fork();
    _IO_list_unlock();
    pf_worker_after_fork_in_parent();
    pf_promotion_resume();
    leave();
    errno = saved;
}

static void in_child(void)
{
    int saved = errno;
    pf_worker_after_fork_in_child();
    pf_modules_after_fork_in_child();
    pf_memlock_after_fork_in_child();
    pf_fork_copy_child();
    pf_promotion_after_fork();
    pf_registry_unlock();
    pf_heap_after_fork_in_child();
    _IO_list_resetlock();
    known_process = getpid();
    is_child = true;
    pf_runtime_after_fork();
    pf_usage_after_fork();
    pf_sample_after_fork_in_child();
    pf_census_after_fork();
    pf_migration_after_fork();
    pf_streams_after_fork();
    pf_job_after_fork();
    pf_counters_after_fork_in_child();
    pf_binding_after_fork();
    pf_promotion_resume();
    leave();
    errno = saved;
}

void pf_fork_setup(void)
{
    static atomic_bool is_set_up;
    if (atomic_exchange(&is_set_up, true))
        return;
    known_process = getpid();
    pthread_atfork(before, in_parent, in_child);
}

bool pf_fork_is_child(void)
{
    return is_child;
}

bool pf_fork_is_known_process(void)
{
    return known_process == getpid();
}
