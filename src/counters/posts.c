#include "counters/posts.h"

#include "base/text.h"
#include "base/thread_state.h"
#include "counters/meter.h"
#include "os/affinity.h"
#include "os/vm.h"
#include "os/worker.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A thread may give up its own post for an inherited one. */
enum { MAX_POSTS = 2 * PF_MAX_COUNTED_THREADS };

static const struct pf_recipe *recipes;
static size_t event_count;
static int event_errors[PF_MAX_EVENTS];

static struct pf_post *posts;
static struct pf_meter *meters; /* `width` for each post */
static size_t width, descriptors_each;
static atomic_size_t post_count, posts_in_use;
static PF_THREAD_LOCAL bool in_haste;

static struct pf_meter *meters_of(const struct pf_post *post, size_t event)
{
    struct pf_meter *first = meters + (size_t)(post - posts) * width;
    for (size_t i = 0; i < event; i++)
        first += recipes[i].term_count;
    return first;
}

static struct pf_post *append(bool inherited)
{
    if (!posts || !meters || post_count == MAX_POSTS)
        return NULL;
    struct pf_post *post = &posts[post_count];
    *post = (struct pf_post){.pooled = inherited, .inherited = inherited};
    post_count++;
    posts_in_use++;
    return post;
}

/* New threads get half of the budget, which leaves room for inherited posts. */
struct pf_post *pf_posts_add(bool inherited)
{
    bool fits = (posts_in_use + !inherited) * descriptors_each <= pf_meter_budget() / (inherited ? 1 : 2);
    return fits && (inherited || post_count < PF_MAX_COUNTED_THREADS - 1) ? append(inherited) : NULL;
}

struct pf_post *pf_post_at(size_t index)
{
    return index < post_count ? &posts[index] : NULL;
}

/* A post's descriptors are the program's only while that has one thread. Otherwise they are the worker's. */
struct errand {
    const struct pf_post *post;
    size_t event, terms;
    int error;
    struct pf_tally *tally;
};

static struct errand run_errand(void (*function)(void *), struct errand errand)
{
    if (!errand.post->in_worker)
        function(&errand);
    else if (!pf_worker_call(function, &errand, in_haste))
        errand.error = -EBADF;
    return errand;
}

static void close_terms(void *argument)
{
    const struct errand *errand = argument;
    for (size_t term = 0; term < errand->terms; term++)
        pf_meter_close(&meters_of(errand->post, errand->event)[term]);
}

static void open_terms(void *argument)
{
    struct errand *errand = argument;
    const struct pf_post *post = errand->post;
    const struct pf_recipe *recipe = &recipes[errand->event];
    while (errand->terms < recipe->term_count &&
           !(errand->error = pf_meter_open(&recipe->terms[errand->terms], post->tid, post->inherited,
                                           &meters_of(post, errand->event)[errand->terms])))
        errand->terms++;
    if (errand->error)
        close_terms(errand);
}

static void close_event(const struct pf_post *post, size_t event)
{
    run_errand(close_terms,
               (struct errand){.post = post, .event = event, .terms = recipes[event].term_count});
}

static int open_event(const struct pf_post *post, size_t event)
{
    return run_errand(open_terms, (struct errand){.post = post, .event = event}).error;
}

static void close_all_events(void *argument)
{
    const struct pf_post *post = ((const struct errand *)argument)->post;
    for (size_t event = 0; event < event_count; event++)
        if (!event_errors[event])
            close_event(post, event);
}

static void close_meters(const struct pf_post *post)
{
    run_errand(close_all_events, (struct errand){.post = post});
}

static void open_all_events(void *argument)
{
    struct pf_post *post = argument;
    for (size_t event = 0; event < event_count; event++)
        post->last.of[event].error = event_errors[event] ? event_errors[event] : open_event(post, event);
}

static void open_post(struct pf_post *post, bool in_worker)
{
    post->in_worker = in_worker && descriptors_each;
    if (!post->in_worker || !pf_worker_call(open_all_events, post, false)) {
        post->in_worker = false;
        open_all_events(post);
    }
    post->state = PF_POST_OPEN;
}

void pf_post_open(struct pf_post *post, int tid)
{
    post->tid = tid;
    open_post(post, true);
}

static struct pf_tally_count read_event(const struct pf_post *post, size_t event)
{
    struct pf_tally_count count = post->last.of[event];
    double sum = (double)count.value;
    for (size_t term = 0; !count.error && term < recipes[event].term_count; term++) {
        enum { BRIEF_NS = 20000000 };
        struct pf_reading reading = {0};
        count.error = pf_meter_read(&meters_of(post, event)[term], &reading);
        /* A thread may end before its events have had their turn. */
        if (!count.error && !reading.running_ns && reading.enabled_ns > BRIEF_NS)
            count.error = -EBUSY;
        /* The two times are not taken at quite the same moment. */
        bool partial = reading.running_ns < reading.enabled_ns - reading.enabled_ns / 100;
        double scale =
            partial && reading.running_ns ? (double)reading.enabled_ns / (double)reading.running_ns : 1;
        sum += recipes[event].weights[term] * (double)reading.count * scale;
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

/* A thread's own figure takes no descriptor. */
static int64_t faults_of(int tid)
{
    struct rusage usage;
    if (tid == syscall(SYS_gettid) && getrusage(RUSAGE_THREAD, &usage) == 0)
        return usage.ru_minflt + usage.ru_majflt;
    return pf_os_thread_faults(tid);
}

static void read_events(void *argument)
{
    const struct errand *errand = argument;
    struct pf_thread_state state;
    pf_thread_state_save(&state);
    for (size_t event = 0; event < event_count; event++)
        errand->tally->of[event] = read_event(errand->post, event);
    pf_thread_state_restore(&state);
}

static void read_and_close_events(void *argument)
{
    read_events(argument);
    close_all_events(argument);
}

/* `read` is one of those two. */
static void read_open(const struct pf_post *post, void (*read)(void *), struct pf_tally *out)
{
    *out = (struct pf_tally){.faults = -1};
    int error = run_errand(read, (struct errand){.post = post, .tally = out}).error;
    for (size_t event = 0; error && event < event_count; event++)
        out->of[event].error = error;
    if (post->inherited)
        return;
    out->cpu_ns = cpu_ns_of(post->tid);
    if (out->of[PF_EVENT_PAGE_FAULTS].error || post->tid == syscall(SYS_gettid))
        out->faults = faults_of(post->tid);
}

void pf_post_close(struct pf_post *post)
{
    if (post->state == PF_POST_OPEN) {
        struct pf_tally last;
        read_open(post, read_and_close_events, &last);
        post->last = last;
        post->state = PF_POST_CLOSED;
    }
    posts_in_use--;
}

void pf_post_move(struct pf_post *post, bool to_worker)
{
    if (post->state != PF_POST_OPEN || post->in_worker == to_worker || !descriptors_each)
        return;
    struct pf_tally so_far;
    read_open(post, read_and_close_events, &so_far);
    post->last = so_far;
    open_post(post, to_worker);
    for (size_t event = 0; event < event_count; event++)
        if (so_far.of[event].error)
            post->last.of[event].error = so_far.of[event].error;
}

void pf_posts_hurry(void)
{
    in_haste = true;
}

/* If it is closed while it is being read, the reading is dropped. */
bool pf_post_read(const struct pf_post *post, struct pf_tally *out)
{
    enum pf_post_state state = post->state;
    if (state == PF_POST_OPEN)
        read_open(post, read_events, out);
    if (state != PF_POST_UNUSED && post->state == PF_POST_CLOSED)
        *out = post->last;
    return state != PF_POST_UNUSED;
}

void pf_tally_add(struct pf_tally *sum, const struct pf_tally *part)
{
    for (size_t event = 0; event < event_count; event++) {
        sum->of[event].value += part->of[event].value;
        sum->of[event].inferred |= part->of[event].inferred;
        if (!sum->of[event].error)
            sum->of[event].error = part->of[event].error;
    }
}

static void end_posts(bool has_worker)
{
    for (size_t i = 0; i < post_count; i++)
        if (posts[i].state == PF_POST_OPEN && (has_worker || !posts[i].in_worker))
            close_meters(&posts[i]);
    post_count = posts_in_use = 0;
}

void pf_posts_after_fork(void)
{
    end_posts(false);
}

static int parse_tid(const char *name)
{
    uint64_t tid = 0;
    pf_parse_uint(pf_slice_of(name), &tid);
    return (int)tid;
}

static bool is_listed(int tid)
{
    for (size_t i = 0; i < post_count; i++)
        if (posts[i].tid == tid)
            return true;
    return false;
}

static bool list_thread(const char *name, void *inherited)
{
    if (pf_is_own_thread(parse_tid(name)))
        return true;
    struct pf_post *post = append(*(bool *)inherited || post_count >= PF_MAX_COUNTED_THREADS - 1);
    if (post)
        post->tid = parse_tid(name);
    return post != NULL;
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
    end_posts(true);
    list_thread(name, &inherited);
    return false;
}

/* An event is counted in all threads or in none. A thread that has ended meanwhile is passed over. */
static int open_everywhere(size_t event)
{
    size_t needed = recipes[event].term_count;
    if (!needed || post_count * (descriptors_each + needed) > pf_meter_budget())
        return needed ? -EMFILE : -ENOTSUP;
    for (size_t i = 0; i < post_count; i++) {
        int error = posts[i].last.of[event].error = open_event(&posts[i], event);
        if (error && error != -ESRCH) {
            while (i--)
                close_event(&posts[i], event);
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
    bool in_worker = may_use_worker && post_count > 1 && pf_worker_call(nothing, NULL, false);
    for (size_t i = 0; i < post_count; i++)
        posts[i].in_worker = in_worker;
    descriptors_each = 0;
    for (size_t event = 0; event < event_count; event++)
        event_errors[event] = open_everywhere(event);
    for (struct pf_post *post = posts; post < posts + post_count; post++) {
        bool ended = false;
        for (size_t event = 0; event < event_count; event++) {
            ended |= post->last.of[event].error == -ESRCH;
            if (event_errors[event])
                post->last.of[event].error = event_errors[event];
        }
        if (ended)
            close_meters(post);
        else
            post->state = PF_POST_OPEN;
    }
}

/* A thread that is born meanwhile may or may not have inherited meters, so it can neither be skipped nor be
 * given its own. Then the work starts over. */
void pf_posts_begin(const struct pf_recipe *chosen, size_t count, bool inherited, int errors[PF_MAX_EVENTS])
{
    enum { ATTEMPTS = 8 };
    recipes = chosen;
    event_count = count;
    size_t terms = 0;
    for (size_t event = 0; event < count; event++)
        terms += recipes[event].term_count;
    if (!posts)
        posts = pf_vm_map_table(MAX_POSTS * sizeof *posts);
    /* A forked child has its parent's tables, and may be able to count what its parent could not. */
    if (!meters || terms > width) {
        width = terms;
        meters = pf_vm_map_table(MAX_POSTS * pf_max(width, 1) * sizeof *meters);
    }
    bool complete = false;
    for (int attempt = 0; attempt < ATTEMPTS && !complete; attempt++) {
        end_posts(true);
        bool listed = list_threads(inherited);
        open_listed(!inherited && terms);
        complete = true;
        if (listed && inherited)
            pf_os_each_entry("/proc/self/task", check_listed, &complete);
    }
    for (size_t event = 0; event < count; event++)
        errors[event] = post_count ? event_errors[event] : -ENOMEM;
}
