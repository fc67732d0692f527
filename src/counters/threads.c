#include "counters/threads.h"

#include "os/process.h"
#include "os/task_stat.h"
#include "os/worker.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool per_thread;
static struct pf_lock lock; /* guards adding event sets, and `begun` */
static bool begun;
static atomic_uint combined_threads;
static atomic_bool missed_a_thread;

static PF_THREAD_LOCAL struct pf_event_set *own_set;
static PF_THREAD_LOCAL bool own_is_combined;

static pthread_key_t exit_key;
static bool has_exit_key;

/* A thread that existed before counting began looks up its event set here. The lock must be held. */
static void find_own_set(void)
{
    if (own_set || own_is_combined)
        return;
    int tid = (int)syscall(SYS_gettid);
    struct pf_event_set *set = NULL;
    for (size_t i = 0; (set = pf_event_set_at(i)); i++)
        if (set->state == PF_SET_OPEN && set->tid == tid)
            break;
    own_is_combined = set && set->inherited;
    own_set = own_is_combined ? NULL : set;
}

/* Re-arms itself in the first round of TLS destructors, so that the program's own destructors are counted. */
static void thread_ends(void *round)
{
    if (round == &exit_key && pthread_setspecific(exit_key, &has_exit_key) == 0)
        return;
    int saved = errno;
    pf_lock(&lock);
    find_own_set();
    pf_unlock(&lock);
    if (own_set)
        pf_event_set_close(own_set);
    own_set = NULL;
    errno = saved;
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
}

static void switch_to_inherited_set(void)
{
    struct pf_event_set *shared = pf_event_sets_add(true);
    if (!shared)
        return;
    if (own_set) {
        own_set->combined = true;
        pf_event_set_close(own_set);
    }
    pf_event_set_open(shared, (int)syscall(SYS_gettid));
    own_set = NULL;
    own_is_combined = true;
    combined_threads++;
}

struct pf_thread_ticket pf_counters_expect_thread(void)
{
    struct pf_event_set *set = NULL;
    if (per_thread && !own_is_combined) {
        pf_lock(&lock);
        find_own_set();
        if (own_set && !own_set->in_worker && pf_program_threads() == 1)
            pf_event_set_move(own_set, true);
        if (begun && !own_is_combined && !(set = pf_event_sets_add(false)))
            switch_to_inherited_set();
        pf_unlock(&lock);
    }
    if (set)
        pf_lock(&set->opening);
    return (struct pf_thread_ticket){set, own_is_combined};
}

void pf_counters_thread_created(struct pf_thread_ticket ticket, const pthread_t *thread)
{
    combined_threads += thread && ticket.combined;
    if (!ticket.set)
        return;
    int saved = errno;
    /* The new thread is blocked on `opening`, so it is alive. Its CPU clock id encodes its tid. */
    clockid_t clock = 0;
    if (thread && pthread_getcpuclockid(*thread, &clock) == 0)
        pf_event_set_open(ticket.set, ~clock >> 3);
    else
        pf_event_set_close(ticket.set);
    pf_unlock(&ticket.set->opening);
    errno = saved;
}

/* Opens the caller's own set, if counting began while it was being created or its creator found no room for
 * one. */
static void catch_up(void)
{
    pf_lock(&lock);
    find_own_set();
    if (begun && !own_set && !own_is_combined) {
        if ((own_set = pf_event_sets_add(false)))
            pf_event_set_open(own_set, (int)syscall(SYS_gettid));
        else
            switch_to_inherited_set();
        if (!own_set && !own_is_combined)
            missed_a_thread = true;
    }
    pf_unlock(&lock);
}

void pf_counters_thread_started(struct pf_thread_ticket ticket)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    own_is_combined = ticket.combined;
    if (!per_thread || own_is_combined)
        return;
    if (ticket.set) {
        pf_lock(&ticket.set->opening);
        pf_unlock(&ticket.set->opening);
        own_set = ticket.set->state == PF_SET_OPEN ? ticket.set : NULL;
    } else {
        catch_up();
    }
    pthread_once(&once, create_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, &exit_key);
}

void pf_counters_each_thread(void (*visit)(const struct pf_thread_counts *thread, void *context),
                             void *context)
{
    enum { NOTABLE_NS = 100000000 };
    if (!per_thread || !pf_event_set_at(0) || pf_in_worker_process())
        return;
    /* The other threads get the process's totals minus those of the listed threads. */
    uint64_t all_ns = pf_os_process_cpu_ns();
    struct pf_thread_counts others = {.threads = combined_threads,
                                      .values = {.cpu_ns = all_ns, .faults = (int64_t)pf_program_faults()}};
    const struct pf_event_set *set = NULL;
    for (size_t i = 0; (set = pf_event_set_at(i)); i++) {
        struct pf_thread_counts thread = {.threads = 1};
        if (!pf_event_set_read(set, &thread.values))
            continue;
        if (set->combined) {
            pf_event_values_add(&others.values, &thread.values);
            continue;
        }
        thread.tid = set->tid;
        thread.ended = set->state == PF_SET_CLOSED;
        others.values.cpu_ns -= pf_min(others.values.cpu_ns, thread.values.cpu_ns);
        others.values.faults = thread.values.faults < 0 ? -1 : others.values.faults - thread.values.faults;
        visit(&thread, context);
    }
    for (size_t event = 0; !others.threads && event < PF_MAX_EVENTS; event++)
        others.values.of[event].error = -ESRCH;
    if (others.threads || others.values.cpu_ns > pf_max(NOTABLE_NS, all_ns / 20))
        visit(&others, context);
}

void pf_counters_leave_worker(void)
{
    if (!begun || !pf_trylock(&lock))
        return;
    int tid = (int)syscall(SYS_gettid);
    struct pf_event_set *set = NULL;
    for (size_t i = 0; (set = pf_event_set_at(i)); i++) {
        if (set->tid == tid)
            pf_event_set_move(set, false);
        else if (set->in_worker && set->state == PF_SET_OPEN)
            pf_event_set_close(set);
    }
    pf_unlock(&lock);
}

bool pf_counted_threads_missed_one(void)
{
    return missed_a_thread;
}

void pf_counted_threads_enable(void)
{
    per_thread = true;
}

void pf_counted_threads_begin(const struct pf_derived_event *events, size_t count, int errors[PF_MAX_EVENTS])
{
    pf_lock(&lock);
    pf_event_sets_begin(events, count, !per_thread, errors);
    const struct pf_event_set *set = NULL;
    for (size_t i = 0; (set = pf_event_set_at(i)); i++)
        combined_threads += set->inherited;
    begun = true;
    pf_unlock(&lock);
}

void pf_counted_threads_after_fork(void)
{
    lock = (struct pf_lock){0};
    pf_event_sets_after_fork();
    own_set = NULL;
    own_is_combined = begun = false;
    combined_threads = 0;
    missed_a_thread = false;
}
