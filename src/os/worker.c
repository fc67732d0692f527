#include "os/worker.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/thread_state.h"
#include "os/clone.h"
#include "os/process.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND (1000 * PF_MS)

enum form { ABSENT, THREAD, PROCESS };
enum { CALL_FREE, CALL_RESERVED, CALL_PENDING, CALL_RUNNING, CALL_DONE };

static struct pf_task *_Atomic tasks;

static struct {
    struct pf_lock lock; /* for starting and stopping */
    atomic_int
        process; /* the pid that owns the worker. A child of vfork shares this memory, but has another pid */
    _Atomic enum form form;
    unsigned suspensions;
    atomic_bool stopping;
    atomic_int ready, wakeups, returns;
    atomic_uint_least64_t forked_ns, retry_ns;
    pthread_t parent; /* the thread that started it */
    struct pf_clone clone;
    struct call {
        atomic_int state;
        void (*function)(void *);
        void *argument;
    } calls[8];
} worker;

static PF_THREAD_LOCAL bool is_worker, suspended_for_fork;

static void wait_for(atomic_int *word, int unchanged, uint64_t ns)
{
    struct timespec time = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, unchanged, &time, NULL, 0);
}

static void set_and_wake(atomic_int *word, int value)
{
    *word = value;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void wake(atomic_int *count)
{
    ++*count;
    syscall(SYS_futex, count, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* Moves the task's deadline earlier, never later. Returns whether it changed. */
static bool advance_deadline(struct pf_task *task, uint64_t due_ns)
{
    uint_least64_t before = task->due_ns;
    while (!before || due_ns < before)
        if (atomic_compare_exchange_weak(&task->due_ns, &before, due_ns))
            return true;
    return false;
}

static void serve_calls(void)
{
    for (struct call *call = worker.calls; call < worker.calls + PF_COUNT(worker.calls); call++) {
        int pending = CALL_PENDING;
        if (call->state == pending && atomic_compare_exchange_strong(&call->state, &pending, CALL_RUNNING)) {
            call->function(call->argument);
            set_and_wake(&call->state, CALL_DONE);
        }
    }
}

bool pf_worker_serve(void)
{
    serve_calls();
    return worker.stopping;
}

static uint64_t next_due(void)
{
    uint64_t soonest = PF_NEVER;
    for (const struct pf_task *task = tasks; task; task = task->next) {
        uint64_t due = task->due_ns;
        soonest = due ? pf_min(soonest, due) : soonest;
    }
    return soonest;
}

static bool is_needed(void)
{
    for (const struct pf_task *task = tasks; task; task = task->next)
        if (task->due_ns && !task->optional)
            return true;
    return false;
}

static void run_due_tasks(void)
{
    for (struct pf_task *task = tasks; task && !worker.stopping; task = task->next) {
        serve_calls();
        uint64_t due = task->due_ns;
        if (!due || due > pf_os_now_ns())
            continue;
        task->due_ns = 0;
        uint64_t delay = task->run();
        if (delay != PF_NEVER)
            advance_deadline(task, pf_os_now_ns() + delay);
    }
}

/* A raw exit or execve system call bypasses the interposers. Both clear the parent thread's id, which makes
 * pthread_getcpuclockid fail. */
static bool program_is_gone(void)
{
    clockid_t unused;
    if (worker.clone.is_process)
        return getppid() != worker.process || pthread_getcpuclockid(worker.parent, &unused) != 0;
    return pf_os_live_threads() == 1;
}

static int work(void *unused)
{
    (void)unused;
    is_worker = true;
    pf_thread_state_save(&(struct pf_thread_state){0});
    pf_clone_close_descriptors();
    pf_log_through(worker.process);
    syscall(SYS_prctl, PR_SET_NAME, "pagefit", 0L, 0L, 0L);
    if (worker.clone.is_process)
        syscall(SYS_prctl, PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
    set_and_wake(&worker.ready, 1);

    const uint64_t check_period = worker.clone.is_process ? SECOND / 10 : SECOND;
    for (uint64_t check_ns = pf_os_now_ns() + check_period;;) {
        int wakeups = worker.wakeups;
        serve_calls();
        run_due_tasks();
        uint64_t now = pf_os_now_ns(), until = pf_min(next_due(), check_ns);
        if (worker.stopping || (now >= check_ns && program_is_gone()))
            return 0;
        if (now >= check_ns)
            check_ns = now + check_period;
        if (until > now)
            wait_for(&worker.wakeups, wakeups, until - now);
    }
}

/* Returns once the worker has closed its copies of the program's descriptors. */
static void start(enum form form)
{
    if (worker.form != ABSENT || worker.suspensions)
        return;
    worker.stopping = false;
    worker.ready = 0;
    worker.parent = pthread_self();
    if (pf_clone_start(&worker.clone, work, form == PROCESS) != 0) {
        worker.retry_ns = pf_os_now_ns() + SECOND;
        return;
    }
    while (!worker.ready && worker.clone.tid)
        wait_for(&worker.ready, 0, SECOND / 10);
    worker.form = form;
}

static void stop(void)
{
    if (worker.form == ABSENT)
        return;
    worker.stopping = true;
    wake(&worker.wakeups);
    pf_clone_join(&worker.clone);
    worker.form = ABSENT;
}

/* The lock is held with signals blocked: a handler that forks or exits would deadlock on it. */
struct saved_state {
    int error;
    sigset_t mask;
};

static bool lock(struct saved_state *saved_state, bool wait)
{
    if (worker.process != getpid())
        return false;
    sigset_t all;
    sigfillset(&all);
    saved_state->error = errno;
    pthread_sigmask(SIG_BLOCK, &all, &saved_state->mask);
    if (wait)
        pf_lock(&worker.lock);
    if (wait || pf_trylock(&worker.lock))
        return true;
    pthread_sigmask(SIG_SETMASK, &saved_state->mask, NULL);
    return false;
}

static void unlock(const struct saved_state *saved_state)
{
    pf_unlock(&worker.lock);
    pthread_sigmask(SIG_SETMASK, &saved_state->mask, NULL);
    errno = saved_state->error;
}

/* Only tries the lock: its holder may be waiting for the worker, and the worker for the caller. The holder
 * restarts the worker when it is done. */
static bool ensure_started(void)
{
    struct saved_state saved_state;
    if (worker.form == ABSENT && pf_os_now_ns() >= worker.retry_ns && lock(&saved_state, false)) {
        bool forked_lately = worker.forked_ns && pf_os_now_ns() - worker.forked_ns < SECOND;
        start(forked_lately && pf_os_live_threads() == 1 ? PROCESS : THREAD);
        unlock(&saved_state);
    }
    return worker.form != ABSENT;
}

void pf_worker_allow(void)
{
    worker.process = getpid();
    if (is_needed())
        ensure_started();
}

bool pf_worker_schedule(struct pf_task *task, uint64_t delay_ns)
{
    int saved = errno;
    if (!task->listed && !atomic_exchange(&task->listed, true)) {
        task->next = tasks;
        while (!atomic_compare_exchange_weak(&tasks, &task->next, task))
            continue;
    }
    if (advance_deadline(task, pf_os_now_ns() + delay_ns) && worker.form != ABSENT && !is_worker)
        wake(&worker.wakeups);
    errno = saved;
    return is_worker || (worker.process && !task->optional && ensure_started());
}

static struct call *reserve_call(void)
{
    for (;;) {
        int returns = worker.returns;
        for (struct call *call = worker.calls; call < worker.calls + PF_COUNT(worker.calls); call++)
            if (atomic_compare_exchange_strong(&call->state, &(int){CALL_FREE}, CALL_RESERVED))
                return call;
        wait_for(&worker.returns, returns, SECOND);
    }
}

bool pf_worker_call(void (*function)(void *), void *argument, bool limit_wait)
{
    if (is_worker) {
        function(argument);
        return true;
    }
    if (worker.process != getpid() || !ensure_started() || worker.form != THREAD)
        return false;
    int saved = errno;
    struct call *call = reserve_call();
    call->function = function;
    call->argument = argument;
    call->state = CALL_PENDING;
    wake(&worker.wakeups);

    uint64_t deadline = limit_wait ? pf_os_now_ns() + SECOND : PF_NEVER;
    int state;
    while ((state = call->state) != CALL_DONE) {
        bool gives_up = state == CALL_PENDING && (!pf_worker_tid() || pf_os_now_ns() > deadline);
        if (gives_up && atomic_compare_exchange_strong(&call->state, &state, CALL_RESERVED))
            break;
        wait_for(&call->state, state, SECOND / 10);
    }
    call->state = CALL_FREE;
    wake(&worker.returns);
    errno = saved;
    return state == CALL_DONE;
}

bool pf_in_worker(void)
{
    return is_worker;
}

bool pf_in_worker_process(void)
{
    return is_worker && worker.clone.is_process;
}

bool pf_worker_is_running(void)
{
    return worker.form != ABSENT;
}

bool pf_worker_has_failed(void)
{
    return worker.form == ABSENT && worker.retry_ns;
}

int pf_worker_tid(void)
{
    return worker.clone.is_process ? 0 : worker.clone.tid;
}

bool pf_is_own_thread(int tid)
{
    return tid == pf_worker_tid();
}

unsigned pf_program_threads(void)
{
    if (pf_in_worker_process())
        return 1;
    unsigned all;
    int own;
    do {
        own = pf_worker_tid();
        all = pf_os_live_threads();
    } while (own != pf_worker_tid());
    return all - (all && own);
}

void pf_worker_suspend(void)
{
    struct saved_state saved_state;
    if (!lock(&saved_state, true))
        return;
    worker.suspensions++;
    stop();
    unlock(&saved_state);
}

static void release_as(enum form form)
{
    struct saved_state saved_state;
    if (!lock(&saved_state, true))
        return;
    worker.suspensions--;
    if (is_needed())
        start(form);
    unlock(&saved_state);
    /* A thread that scheduled a task meanwhile could not take the lock, and so did not start the worker. */
    if (is_needed())
        ensure_started();
}

void pf_worker_release(void)
{
    release_as(THREAD);
}

void pf_worker_resume(bool at_once)
{
    if (!worker.forked_ns || is_worker || (!at_once && pf_os_now_ns() - worker.forked_ns < SECOND) ||
        worker.process != getpid())
        return;
    worker.forked_ns = 0;
    if (worker.form == PROCESS) {
        pf_worker_suspend();
        pf_worker_release();
    }
}

bool pf_worker_end_process(bool by_force)
{
    if (worker.form != PROCESS || worker.process != getpid())
        return false;
    if (by_force && worker.clone.tid)
        kill(worker.clone.last_tid, SIGKILL);
    pf_worker_suspend();
    return true;
}

void pf_worker_before_fork(bool alone)
{
    suspended_for_fork = alone && worker.form == THREAD && worker.process == getpid();
    if (suspended_for_fork)
        pf_worker_suspend();
    if (alone || worker.form == ABSENT)
        worker.forked_ns = pf_os_now_ns();
}

void pf_worker_after_fork_in_parent(void)
{
    if (suspended_for_fork)
        release_as(PROCESS);
}

/* Most children execute a program at once, so a child's worker starts only when a task is scheduled anew. */
void pf_worker_after_fork_in_child(void)
{
    worker = (__typeof__(worker)){.process = worker.process ? getpid() : 0,
                                  .forked_ns = pf_os_now_ns(),
                                  .clone.memory = worker.clone.memory};
    for (struct pf_task *task = tasks; task; task = task->next)
        task->due_ns = 0;
}
