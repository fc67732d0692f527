#include "counters/threads.h"

#include "os/process.h"
#include "os/worker.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool following;
static struct pf_lock lock; /* for adding posts, and for `begun` */
static bool begun;
static atomic_uint pooled_threads;
static atomic_bool missed_a_thread;

static PF_THREAD_LOCAL struct pf_post *own_post;
static PF_THREAD_LOCAL bool own_pooled;

static pthread_key_t exit_key;
static bool has_exit_key;

/* A thread that is older than the counting has to look for its post. Call it with the lock held. */
static void find_own_post(void)
{
    if (own_post || own_pooled)
        return;
    int tid = (int)syscall(SYS_gettid);
    struct pf_post *post = NULL;
    for (size_t i = 0; (post = pf_post_at(i)); i++)
        if (post->state == PF_POST_OPEN && post->tid == tid)
            break;
    own_pooled = post && post->inherited;
    own_post = own_pooled ? NULL : post;
}

/* The first round of destructors only asks for a second, so that the program's own are counted. */
static void thread_ends(void *round)
{
    if (round == &exit_key && pthread_setspecific(exit_key, &has_exit_key) == 0)
        return;
    int saved = errno;
    pf_lock(&lock);
    find_own_post();
    pf_unlock(&lock);
    if (own_post)
        pf_post_close(own_post);
    own_post = NULL;
    errno = saved;
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
}

static void join_pool(void)
{
    struct pf_post *shared = pf_posts_add(true);
    if (!shared)
        return;
    if (own_post) {
        own_post->pooled = true;
        pf_post_close(own_post);
    }
    pf_post_open(shared, (int)syscall(SYS_gettid));
    own_post = NULL;
    own_pooled = true;
    pooled_threads++;
}

struct pf_thread_ticket pf_counters_expect_thread(void)
{
    struct pf_post *post = NULL;
    if (following && !own_pooled) {
        pf_lock(&lock);
        find_own_post();
        if (own_post && !own_post->in_worker && pf_program_threads() == 1)
            pf_post_move(own_post, true);
        if (begun && !own_pooled && !(post = pf_posts_add(false)))
            join_pool();
        pf_unlock(&lock);
    }
    if (post)
        pf_lock(&post->gate);
    return (struct pf_thread_ticket){post, own_pooled};
}

void pf_counters_thread_created(struct pf_thread_ticket ticket, const pthread_t *thread)
{
    pooled_threads += thread && ticket.pooled;
    if (!ticket.post)
        return;
    int saved = errno;
    /* The thread waits at the gate, so it is alive. The name of its CPU clock holds its id. */
    clockid_t clock = 0;
    if (thread && pthread_getcpuclockid(*thread, &clock) == 0)
        pf_post_open(ticket.post, ~clock >> 3);
    else
        pf_post_close(ticket.post);
    pf_unlock(&ticket.post->gate);
    errno = saved;
}

/* Counting began while this thread was being created, or its creator found no room for any post. */
static void catch_up(void)
{
    pf_lock(&lock);
    find_own_post();
    if (begun && !own_post && !own_pooled) {
        if ((own_post = pf_posts_add(false)))
            pf_post_open(own_post, (int)syscall(SYS_gettid));
        else
            join_pool();
        if (!own_post && !own_pooled)
            missed_a_thread = true;
    }
    pf_unlock(&lock);
}

void pf_counters_thread_started(struct pf_thread_ticket ticket)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    own_pooled = ticket.pooled;
    if (!following || own_pooled)
        return;
    if (ticket.post) {
        pf_lock(&ticket.post->gate);
        pf_unlock(&ticket.post->gate);
        own_post = ticket.post->state == PF_POST_OPEN ? ticket.post : NULL;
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
    if (!following || !pf_post_at(0))
        return;
    /* What the threads leave of the process's figures is the others'. */
    uint64_t all_ns = pf_os_process_cpu_ns();
    struct pf_thread_counts others = {.threads = pooled_threads,
                                      .tally = {.cpu_ns = all_ns, .faults = (int64_t)pf_os_page_faults()}};
    const struct pf_post *post = NULL;
    for (size_t i = 0; (post = pf_post_at(i)); i++) {
        struct pf_thread_counts thread = {.threads = 1};
        if (!pf_post_read(post, &thread.tally))
            continue;
        if (post->pooled) {
            pf_tally_add(&others.tally, &thread.tally);
            continue;
        }
        thread.tid = post->tid;
        thread.ended = post->state == PF_POST_CLOSED;
        others.tally.cpu_ns -= pf_min(others.tally.cpu_ns, thread.tally.cpu_ns);
        others.tally.faults = thread.tally.faults < 0 ? -1 : others.tally.faults - thread.tally.faults;
        visit(&thread, context);
    }
    for (size_t event = 0; !others.threads && event < PF_MAX_EVENTS; event++)
        others.tally.of[event].error = -ESRCH;
    if (others.threads || others.tally.cpu_ns > pf_max(NOTABLE_NS, all_ns / 20))
        visit(&others, context);
}

void pf_counters_leave_worker(void)
{
    if (!begun || !pf_trylock(&lock))
        return;
    int tid = (int)syscall(SYS_gettid);
    struct pf_post *post = NULL;
    for (size_t i = 0; (post = pf_post_at(i)); i++) {
        if (post->tid == tid)
            pf_post_move(post, false);
        else if (post->in_worker && post->state == PF_POST_OPEN)
            pf_post_close(post);
    }
    pf_unlock(&lock);
}

bool pf_counted_threads_missed_one(void)
{
    return missed_a_thread;
}

void pf_counted_threads_follow(void)
{
    following = true;
}

void pf_counted_threads_begin(const struct pf_recipe *recipes, size_t count, int errors[PF_MAX_EVENTS])
{
    pf_lock(&lock);
    pf_posts_begin(recipes, count, !following, errors);
    const struct pf_post *post = NULL;
    for (size_t i = 0; (post = pf_post_at(i)); i++)
        pooled_threads += post->inherited;
    begun = true;
    pf_unlock(&lock);
}

void pf_counted_threads_after_fork(void)
{
    lock = (struct pf_lock){0};
    pf_posts_after_fork();
    own_post = NULL;
    own_pooled = begun = false;
    pooled_threads = 0;
    missed_a_thread = false;
}
