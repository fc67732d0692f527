#include "counters/event_sets.h"

#include "base/log.h"
#include "base/text.h"
#include "base/thread_state.h"
#include "counters/perf_counter.h"
#include "os/affinity.h"
#include "os/vm.h"
#include "os/worker.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A thread may use two sets in turn: its own, and then an inherited one. */
enum { MAX_SETS = 2 * PF_MAX_COUNTED_THREADS };

static const struct pf_derived_event *events;
static size_t event_count;
static int event_errors[PF_MAX_EVENTS];

static struct pf_event_set *sets;
static struct pf_perf_counter *counters; /* `width` for each set */
static size_t width, descriptors_each;
static atomic_size_t set_count, sets_in_use;
static PF_THREAD_LOCAL bool waits_are_limited;

static struct pf_perf_counter *counters_of(const struct pf_event_set *set, size_t event)
{
    struct pf_perf_counter *first = counters + (size_t)(set - sets) * width;
    for (size_t i = 0; i < event; i++)
        first += events[i].term_count;
    return first;
}

static struct pf_event_set *append(bool inherited)
{
    if (!sets || !counters || set_count == MAX_SETS)
        return NULL;
    struct pf_event_set *set = &sets[set_count];
    *set = (struct pf_event_set){.combined = inherited, .inherited = inherited};
    set_count++;
    sets_in_use++;
    return set;
}

/* Per-thread sets may use half of the descriptor budget. The rest is kept for inherited sets. */
struct pf_event_set *pf_event_sets_add(bool inherited)
{
    bool fits =
        (sets_in_use + !inherited) * descriptors_each <= pf_perf_counter_budget() / (inherited ? 1 : 2);
    return fits && (inherited || set_count < PF_MAX_COUNTED_THREADS - 1) ? append(inherited) : NULL;
}

struct pf_event_set *pf_event_set_at(size_t index)
{
    return index < set_count ? &sets[index] : NULL;
}

/* An operation on a set's descriptors. They are in the program's table while it has one thread, and otherwise
 * in the worker's, which must then run the operation. */
struct request {
    const struct pf_event_set *set;
    size_t event, terms;
    int error;
    struct pf_event_values *values;
};

static struct request run_request(void (*function)(void *), struct request request)
{
    if (!request.set->in_worker)
        function(&request);
    else if (!pf_worker_call(function, &request, waits_are_limited))
        request.error = -EBADF;
    return request;
}

static void close_terms(void *argument)
{
    const struct request *request = argument;
    for (size_t term = 0; term < request->terms; term++)
        pf_perf_counter_close(&counters_of(request->set, request->event)[term]);
}

static void open_terms(void *argument)
{
    struct request *request = argument;
    const struct pf_event_set *set = request->set;
    const struct pf_derived_event *derived = &events[request->event];
    while (request->terms < derived->term_count &&
           !(request->error = pf_perf_counter_open(&derived->terms[request->terms], set->tid, set->inherited,
                                                   &counters_of(set, request->event)[request->terms])))
        request->terms++;
    if (request->error)
        close_terms(request);
}

static void close_event(const struct pf_event_set *set, size_t event)
{
    run_request(close_terms, (struct request){.set = set, .event = event, .terms = events[event].term_count});
}

static int open_event(const struct pf_event_set *set, size_t event)
{
    return run_request(open_terms, (struct request){.set = set, .event = event}).error;
}

static void close_all_events(void *argument)
{
    const struct pf_event_set *set = ((const struct request *)argument)->set;
    for (size_t event = 0; event < event_count; event++)
        if (!event_errors[event])
            close_event(set, event);
}

static void close_counters(const struct pf_event_set *set)
{
    run_request(close_all_events, (struct request){.set = set});
}

static void open_all_events(void *argument)
{
    struct pf_event_set *set = argument;
    for (size_t event = 0; event < event_count; event++)
        set->last.of[event].error = event_errors[event] ? event_errors[event] : open_event(set, event);
}

static void open_set(struct pf_event_set *set, bool in_worker)
{
    set->in_worker = in_worker && descriptors_each;
    if (!set->in_worker || !pf_worker_call(open_all_events, set, false)) {
        set->in_worker = false;
        open_all_events(set);
    }
    set->state = PF_SET_OPEN;
}

void pf_event_set_open(struct pf_event_set *set, int tid)
{
    set->tid = tid;
    open_set(set, true);
}

static int read_counter(const struct pf_event_set *set, struct pf_perf_counter counter,
                        struct pf_perf_reading *out)
{
    if (set->in_worker || !pf_in_worker())
        return pf_perf_counter_read(&counter, out);
    if ((counter.kept.fd = pf_borrow_descriptor(counter.kept.fd)) < 0)
        return -EAGAIN;
    int error = pf_perf_counter_read(&counter, out);
    pf_os_close(counter.kept.fd);
    return error;
}

static struct pf_event_value read_event(const struct pf_event_set *set, size_t event)
{
    struct pf_event_value count = set->last.of[event];
    double sum = (double)count.value;
    for (size_t term = 0; !count.error && term < events[event].term_count; term++) {
        enum { BRIEF_NS = 20000000 };
        struct pf_perf_reading reading = {0};
        count.error = read_counter(set, counters_of(set, event)[term], &reading);
        /* A short-lived thread may end before multiplexing schedules its events, which is no error. */
        if (!count.error && !reading.running_ns && reading.enabled_ns > BRIEF_NS)
            count.error = -EBUSY;
        /* The kernel does not read the two times at quite the same moment, so 1% is tolerated. */
        bool partial = reading.running_ns < reading.enabled_ns - reading.enabled_ns / 100;
        double scale =
            partial && reading.running_ns ? (double)reading.enabled_ns / (double)reading.running_ns : 1;
        sum += events[event].weights[term] * (double)reading.count * scale;
        count.inferred |= partial;
    }
    count.value = sum <= 0 ? 0 : sum < (double)INT64_MAX ? (uint64_t)sum : INT64_MAX;
    return count;
}

/* The kernel's name for the CPU clock of a thread, which pthread_getcpuclockid gives only for a pthread_t. */
static uint64_t cpu_ns_of(int tid)
{
    struct timespec time = {0};
    clock_gettime((clockid_t)(~(unsigned)tid << 3 | 6), &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* getrusage needs no descriptor, but works only for the calling thread. */
static int64_t faults_of(int tid)
{
    struct rusage usage;
    if (tid == syscall(SYS_gettid) && getrusage(RUSAGE_THREAD, &usage) == 0)
        return usage.ru_minflt + usage.ru_majflt;
    return pf_os_thread_faults(tid);
}

static void read_events(void *argument)
{
    const struct request *request = argument;
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    for (size_t event = 0; event < event_count; event++)
        request->values->of[event] = read_event(request->set, event);
    pf_thread_state_restore(&state);
}

static void read_and_close_events(void *argument)
{
    read_events(argument);
    close_all_events(argument);
}

/* `read` is read_events or read_and_close_events. */
static void read_open(const struct pf_event_set *set, void (*read)(void *), struct pf_event_values *out)
{
    *out = (struct pf_event_values){.faults = -1};
    int error = run_request(read, (struct request){.set = set, .values = out}).error;
    for (size_t event = 0; error && event < event_count; event++)
        out->of[event].error = error;
    if (set->inherited)
        return;
    out->cpu_ns = cpu_ns_of(set->tid);
    if (out->of[PF_EVENT_PAGE_FAULTS].error || set->tid == syscall(SYS_gettid))
        out->faults = faults_of(set->tid);
}

void pf_event_set_close(struct pf_event_set *set)
{
    if (set->state == PF_SET_OPEN) {
        struct pf_event_values last;
        read_open(set, read_and_close_events, &last);
        set->last = last;
        set->state = PF_SET_CLOSED;
    }
    sets_in_use--;
}

void pf_event_set_move(struct pf_event_set *set, bool to_worker)
{
    if (set->state != PF_SET_OPEN || set->in_worker == to_worker || !descriptors_each)
        return;
    struct pf_event_values so_far;
    read_open(set, read_and_close_events, &so_far);
    set->last = so_far;
    open_set(set, to_worker);
    for (size_t event = 0; event < event_count; event++)
        if (so_far.of[event].error)
            set->last.of[event].error = so_far.of[event].error;
}

void pf_event_sets_limit_waits(void)
{
    waits_are_limited = true;
}

/* If the set is closed during the read, its final counts replace what was read. */
bool pf_event_set_read(const struct pf_event_set *set, struct pf_event_values *out)
{
    enum pf_event_set_state state = set->state;
    if (state == PF_SET_OPEN)
        read_open(set, read_events, out);
    if (state != PF_SET_UNUSED && set->state == PF_SET_CLOSED)
        *out = set->last;
    return state != PF_SET_UNUSED;
}

void pf_event_values_add(struct pf_event_values *sum, const struct pf_event_values *part)
{
    for (size_t event = 0; event < event_count; event++) {
        sum->of[event].value += part->of[event].value;
        sum->of[event].inferred |= part->of[event].inferred;
        if (!sum->of[event].error)
            sum->of[event].error = part->of[event].error;
    }
}

static void drop_sets(bool has_worker)
{
    for (size_t i = 0; i < set_count; i++)
        if (sets[i].state == PF_SET_OPEN && (has_worker || !sets[i].in_worker))
            close_counters(&sets[i]);
    set_count = sets_in_use = 0;
}

void pf_event_sets_after_fork(void)
{
    drop_sets(false);
}

static int parse_tid(const char *name)
{
    uint64_t tid = 0;
    pf_parse_uint(pf_slice_of(name), &tid);
    return (int)tid;
}

static bool is_listed(int tid)
{
    for (size_t i = 0; i < set_count; i++)
        if (sets[i].tid == tid)
            return true;
    return false;
}

static bool list_thread(const char *name, void *inherited)
{
    if (pf_is_own_thread(parse_tid(name)))
        return true;
    struct pf_event_set *set = append(*(bool *)inherited || set_count >= PF_MAX_COUNTED_THREADS - 1);
    if (set)
        set->tid = parse_tid(name);
    return set != NULL;
}

static bool check_listed(const char *name, void *complete)
{
    return *(bool *)complete = is_listed(parse_tid(name)) || pf_is_own_thread(parse_tid(name));
}

/* Returns false if /proc is missing, or numbers the threads as another PID namespace does. */
static bool list_threads(bool inherited)
{
    pf_os_each_entry("/proc/self/task", list_thread, &inherited);
    int own = (int)syscall(SYS_gettid);
    if (is_listed(own))
        return true;
    char name[16];
    pf_format(name, sizeof name, "%d", own);
    drop_sets(true);
    list_thread(name, &inherited);
    return false;
}

/* An event is counted in all threads or in none. A thread that has exited meanwhile is skipped. */
static int open_everywhere(size_t event)
{
    size_t needed = events[event].term_count;
    if (!needed || set_count * (descriptors_each + needed) > pf_perf_counter_budget())
        return needed ? -EMFILE : -ENOTSUP;
    for (size_t i = 0; i < set_count; i++) {
        int error = sets[i].last.of[event].error = open_event(&sets[i], event);
        if (error && error != -ESRCH) {
            while (i--)
                close_event(&sets[i], event);
            return error;
        }
    }
    descriptors_each += needed;
    return 0;
}

static void nothing(void *unused)
{
    (void)unused;
}

static void open_listed(bool may_use_worker)
{
    bool in_worker = may_use_worker && set_count > 1 && pf_worker_call(nothing, NULL, false);
    for (size_t i = 0; i < set_count; i++)
        sets[i].in_worker = in_worker;
    descriptors_each = 0;
    for (size_t event = 0; event < event_count; event++)
        event_errors[event] = open_everywhere(event);
    for (struct pf_event_set *set = sets; set < sets + set_count; set++) {
        bool ended = false;
        for (size_t event = 0; event < event_count; event++) {
            ended |= set->last.of[event].error == -ESRCH;
            if (event_errors[event])
                set->last.of[event].error = event_errors[event];
        }
        if (ended)
            close_counters(set);
        else
            set->state = PF_SET_OPEN;
    }
}

/* A thread that is created meanwhile may or may not have inherited the counters, so it can be neither skipped
 * nor given its own. In that case all sets are opened again. */
void pf_event_sets_begin(const struct pf_derived_event *chosen, size_t count, bool inherited,
                         int errors[PF_MAX_EVENTS])
{
    enum { ATTEMPTS = 8 };
    events = chosen;
    event_count = count;
    size_t terms = 0;
    for (size_t event = 0; event < count; event++)
        terms += events[event].term_count;
    if (!sets)
        sets = pf_vm_map_table(MAX_SETS * sizeof *sets);
    /* A forked child has its parent's tables, and may be able to count what its parent could not. */
    if (!counters || terms > width) {
        width = terms;
        counters = pf_vm_map_table(MAX_SETS * pf_max(width, 1) * sizeof *counters);
    }
    bool complete = false;
    for (int attempt = 0; attempt < ATTEMPTS && !complete; attempt++) {
        drop_sets(true);
        bool listed = list_threads(inherited);
        open_listed(!inherited && terms);
        complete = true;
        if (listed && inherited)
            pf_os_each_entry("/proc/self/task", check_listed, &complete);
    }
    for (size_t event = 0; event < count; event++)
        errors[event] = set_count ? event_errors[event] : -ENOMEM;
}
