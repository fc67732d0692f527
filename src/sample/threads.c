#include "sample/threads.h"

#include "base/lock.h"
#include "os/file.h"
#include "os/vm.h"
#include "os/worker.h"
#include "sample/block_signals.h"
#include "sample/perf_ring.h"
#include "sample/timer_signal.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct thread {
    int tid;
    bool joined, left_out;
    struct pf_timer *timer;
    struct pf_perf_ring rings[PF_SAMPLE_CAUSES][PF_SAMPLE_MAX_TERMS];
};

static struct tables {
    struct thread threads[PF_MAX_SAMPLED_THREADS];
    struct pf_batch batches[2]; /* one fills while the other is read */
} * tables;

static struct {
    struct pf_lock lock;
    atomic_int process;
    size_t count, filling;
    bool running[PF_SAMPLE_CAUSES];
    unsigned program_threads_listed;
    bool uses_timers;
    atomic_bool by_signal;
    atomic_uint left_out;
    atomic_uint_least64_t lost;
    const char *_Atomic trouble;
} state;

static struct definition {
    size_t count;
    struct perf_event_attr terms[PF_SAMPLE_MAX_TERMS];
} definitions[PF_SAMPLE_CAUSES];

static pthread_key_t exit_key;

static const char signal_in_use[] =
    "perf events are not allowed, and the program uses SIGURG, which sampling "
    "then needs. To fix it: sudo sysctl kernel.perf_event_paranoid=2";
static const char signal_blocked[] =
    "perf events are not allowed, and threads that block SIGURG cannot be sampled "
    "without. To fix it: sudo sysctl kernel.perf_event_paranoid=2";
static const char timers_interrupt[] =
    "perf events are not allowed, and on this kernel a timer would interrupt "
    "system calls. To fix it: sudo sysctl kernel.perf_event_paranoid=2";
static const char no_room[] =
    "the limits on locked memory and on timers leave no room to sample every thread. "
    "Raise them: ulimit -l, ulimit -i";
static const char too_many[] = "the program has more threads than can be sampled";

bool pf_threads_are_foreign(void)
{
    return state.process && state.process != getpid();
}

void pf_threads_define(enum pf_sample_cause cause, const struct perf_event_attr *terms, size_t count)
{
    definitions[cause].count = pf_min(count, PF_SAMPLE_MAX_TERMS);
    memcpy(definitions[cause].terms, terms, definitions[cause].count * sizeof *terms);
}

static void drain(struct thread *thread)
{
    struct pf_batch *batch = &tables->batches[state.filling];
    if (thread->timer)
        pf_timer_drain(thread->timer, batch);
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++)
        for (size_t term = 0; term < PF_SAMPLE_MAX_TERMS; term++)
            if (thread->rings[cause][term].header)
                pf_perf_ring_drain(&thread->rings[cause][term], thread->tid, batch);
}

static void close_cause(struct thread *thread, enum pf_sample_cause cause)
{
    for (size_t term = 0; term < PF_SAMPLE_MAX_TERMS; term++)
        if (thread->rings[cause][term].header)
            pf_perf_ring_close(&thread->rings[cause][term]);
    if (cause == PF_SAMPLE_TIME && thread->timer) {
        pf_timer_close(thread->timer);
        thread->timer = NULL;
    }
}

/* If the program is using the signal, the timer is created stopped, and starts once the program releases the
 * signal. */
static int open_timer(struct thread *thread)
{
    if (!state.uses_timers && !pf_timers_are_harmless()) {
        state.trouble = timers_interrupt;
        return -ENOTSUP;
    }
    if (!state.uses_timers && !pf_timer_signal_acquire())
        state.trouble = signal_in_use;
    state.by_signal = state.uses_timers = true;
    thread->timer = pf_timer_open(thread->tid);
    return thread->timer ? 0 : -ENOMEM;
}

static int open_cause(struct thread *thread, enum pf_sample_cause cause)
{
    struct pf_perf_ring *rings = thread->rings[cause];
    if (cause == PF_SAMPLE_TIME) {
        int error = pf_perf_ring_open(rings, cause, NULL, thread->tid);
        return error && error != -ESRCH ? open_timer(thread) : error;
    }
    int error = definitions[cause].count ? 0 : -ENOENT;
    for (size_t term = 0; term < definitions[cause].count && !error; term++)
        error = pf_perf_ring_open(&rings[term], cause, &definitions[cause].terms[term], thread->tid);
    if (error)
        close_cause(thread, cause);
    return error;
}

static bool is_alive(int tid)
{
    return syscall(SYS_tgkill, getpid(), tid, 0) == 0 || errno != ESRCH;
}

static void open_or_leave_out(struct thread *thread, enum pf_sample_cause cause)
{
    int error = open_cause(thread, cause);
    if (!error || error == -ESRCH || thread->left_out || !is_alive(thread->tid))
        return;
    thread->left_out = true;
    state.left_out++;
    if (!state.trouble)
        state.trouble = no_room;
}

static struct thread *find(int tid)
{
    for (size_t i = 0; i < state.count; i++)
        if (tables->threads[i].tid == tid)
            return &tables->threads[i];
    return NULL;
}

static struct thread *add_thread(int tid)
{
    struct thread *thread = find(tid);
    if (thread)
        return thread;
    if (state.count == PF_MAX_SAMPLED_THREADS) {
        state.trouble = too_many;
        return NULL;
    }
    thread = &tables->threads[state.count++];
    *thread = (struct thread){.tid = tid};
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++)
        if (state.running[cause])
            open_or_leave_out(thread, cause);
    return thread;
}

static bool is_mostly_blocked(const struct thread *thread)
{
    return thread->timer && pf_timer_is_mostly_blocked(thread->timer);
}

static void forget(struct thread *thread)
{
    state.left_out += is_mostly_blocked(thread);
    drain(thread);
    for (int cause = 0; cause < PF_SAMPLE_CAUSES; cause++)
        close_cause(thread, cause);
    *thread = tables->threads[--state.count];
}

static bool add_listed(const char *name, void *context)
{
    (void)context;
    uint64_t tid;
    /* /proc may number the threads as another PID namespace does. */
    if (pf_parse_uint(pf_slice_of(name), &tid) == 0 && !pf_is_own_thread((int)tid) && is_alive((int)tid))
        add_thread((int)tid);
    return true;
}

static void list_threads(void)
{
    state.program_threads_listed = pf_program_threads();
    pf_os_each_entry("/proc/self/task", add_listed, NULL);
}

static bool any_running(void)
{
    return memchr(state.running, true, sizeof state.running);
}

static void leave(void *unused)
{
    (void)unused;
    if (pf_threads_are_foreign())
        return;
    uint64_t mask = pf_signals_block();
    pf_lock(&state.lock);
    struct thread *thread = find((int)syscall(SYS_gettid));
    if (thread)
        forget(thread);
    state.program_threads_listed--;
    pf_unlock(&state.lock);
    pf_signals_restore(mask);
}

static bool set_up(void)
{
    if (!tables && (tables = pf_vm_map_table(sizeof *tables)) && pthread_key_create(&exit_key, leave) != 0) {
        pf_vm_unmap(tables, sizeof *tables);
        tables = NULL;
    }
    return tables;
}

static int start(enum pf_sample_cause cause)
{
    int tid = (int)syscall(SYS_gettid);
    struct thread trial = {.tid = tid};
    int error = set_up() ? open_cause(&trial, cause) : -ENOMEM;
    if (error) {
        if (cause == PF_SAMPLE_TIME && !state.trouble)
            state.trouble = no_room;
        return error;
    }
    state.process = getpid();
    state.running[cause] = true;
    close_cause(&trial, cause);
    for (size_t i = 0; i < state.count; i++)
        open_or_leave_out(&tables->threads[i], cause);
    if (!pf_is_own_thread(tid))
        add_thread(tid);
    list_threads();
    return 0;
}

int pf_threads_start(enum pf_sample_cause cause)
{
    pf_lock(&state.lock);
    int error = state.running[cause] ? 0 : start(cause);
    pf_unlock(&state.lock);
    return error;
}

void pf_threads_stop(enum pf_sample_cause cause)
{
    pf_lock(&state.lock);
    state.running[cause] = false;
    for (size_t i = 0; i < state.count; i++)
        close_cause(&tables->threads[i], cause);
    if (cause == PF_SAMPLE_TIME && state.uses_timers) {
        state.uses_timers = false;
        pf_timer_signal_release();
    }
    if (!any_running())
        state.count = 0;
    pf_unlock(&state.lock);
}

void pf_threads_join(void)
{
    int tid = (int)syscall(SYS_gettid);
    pf_lock(&state.lock);
    /* If a rescan found this thread while it was starting, its signals were all blocked then, so start over.
     */
    struct thread *thread = find(tid);
    if (thread) {
        close_cause(thread, PF_SAMPLE_TIME);
        forget(thread);
    }
    thread = any_running() ? add_thread(tid) : NULL;
    if (thread) {
        thread->joined = true;
        state.program_threads_listed++;
    }
    pf_unlock(&state.lock);
    if (thread)
        pthread_setspecific(exit_key, &exit_key);
}

/* Lists /proc/self/task only if the number of threads has changed. */
void pf_threads_review(void)
{
    pf_lock(&state.lock);
    size_t count_before = state.count;
    for (size_t i = state.count; i-- > 0;) {
        struct thread *thread = &tables->threads[i];
        if (pf_is_own_thread(thread->tid))
            close_cause(thread, PF_SAMPLE_TIME);
        if (thread->timer)
            pf_timer_review(thread->timer);
        if (!thread->joined && (pf_is_own_thread(thread->tid) || !is_alive(thread->tid)))
            forget(thread);
    }
    if (any_running() &&
        (state.count != count_before || pf_program_threads() != state.program_threads_listed))
        list_threads();
    if (state.uses_timers && !pf_timer_signal_check())
        state.trouble = signal_in_use;
    pf_unlock(&state.lock);
}

const struct pf_batch *pf_threads_collect(void)
{
    pf_lock(&state.lock);
    struct pf_batch *batch = tables ? &tables->batches[state.filling] : NULL;
    if (batch) {
        for (size_t i = 0; i < state.count; i++)
            drain(&tables->threads[i]);
        state.lost += batch->lost;
        state.filling ^= 1;
        tables->batches[state.filling].count = tables->batches[state.filling].lost = 0;
    }
    pf_unlock(&state.lock);
    return batch;
}

void pf_threads_status(struct pf_sampler_status *out)
{
    pf_lock(&state.lock);
    out->by_signal = state.by_signal;
    out->lost = state.lost;
    out->threads_left_out = state.left_out;
    for (size_t i = 0; i < state.count; i++)
        out->threads_left_out += is_mostly_blocked(&tables->threads[i]);
    out->trouble = state.trouble ? state.trouble : out->threads_left_out ? signal_blocked : NULL;
    pf_unlock(&state.lock);
}

/* A child inherits neither perf rings nor timers. */
void pf_threads_after_fork(void)
{
    if (!tables)
        return;
    memset(&state, 0, sizeof state);
    tables->batches[0].count = tables->batches[0].lost = 0;
    pf_timer_signal_after_fork();
}
