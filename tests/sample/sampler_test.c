/* The sampler as libpagefit uses it, with no shim. All of it runs twice: as the machine allows, and on
 * timers. */
#include "forbid_perf.h"
#include "os/worker.h"
#include "sample/sampler.h"
#include "spin.h"
#include "support/unit.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 2, WORDS = 1 << 20, WORK_MS = 300, FEWEST = 10 };

static struct worker {
    _Atomic int tid;
    volatile uint64_t words[WORDS];
} workers[WORKERS];

struct tally {
    size_t samples, in_own[WORKERS], in_others;
};

static void count(const struct pf_sample *samples, size_t number, void *context)
{
    struct tally *tally = context;
    tally->samples += number;
    for (const struct pf_sample *sample = samples; sample < samples + number; sample++) {
        for (size_t i = 0; i < sample->address_count; i++) {
            size_t owner = (sample->addresses[i] - (uintptr_t)workers) / sizeof *workers;
            if (owner < WORKERS)
                ++*(workers[owner].tid == sample->tid ? &tally->in_own[owner] : &tally->in_others);
        }
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->tid = (int)syscall(SYS_gettid);
    FOR_MS (WORK_MS) {
        for (size_t i = 64; i < WORDS - 64; i++)
            worker->words[i] += i;
    }
    return NULL;
}

static pthread_barrier_t sampling_began;

static void *work_later(void *worker)
{
    pthread_barrier_wait(&sampling_began);
    return work(worker);
}

TEST(old_and_new_threads_are_seen_in_their_own_arrays_by_each_consumer)
{
    struct tally first = {0}, second = {0};
    pthread_t threads[WORKERS];
    pthread_barrier_init(&sampling_began, NULL, 2);
    assert_int_equal(pthread_create(&threads[0], NULL, work_later, &workers[0]), 0);
    assert_int_equal(pf_sampler_subscribe(PF_SAMPLE_TIME, count, &first), 0);
    assert_int_equal(pf_sampler_subscribe(PF_SAMPLE_TIME, count, &second), 0);
    pthread_barrier_wait(&sampling_began);
    assert_int_equal(pthread_create(&threads[1], NULL, work, &workers[1]), 0);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    pf_sampler_flush();
    pf_sampler_unsubscribe(count, &first);
    pf_sampler_unsubscribe(count, &second);
    pf_sampler_flush();
    assert_null(pf_sampler_status().decoder_trouble);
    for (size_t i = 0; i < WORKERS; i++) {
        assert_in_range(first.in_own[i], FEWEST, SIZE_MAX);
        assert_int_equal(second.in_own[i], first.in_own[i]);
    }
    assert_int_equal(first.in_others, 0);
}

static bool signal_is_default(void)
{
    struct sigaction action;
    return sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

TEST(a_forked_child_starts_afresh)
{
    static struct tally parent, child;
    assert_int_equal(pf_sampler_subscribe(PF_SAMPLE_TIME, count, &parent), 0);
    spin(30);
    pid_t pid = fork();
    if (pid == 0) {
        size_t inherited = parent.samples;
        pf_worker_after_fork_in_child();
        pf_sampler_after_fork();
        bool fresh = signal_is_default() && pf_sampler_subscribe(PF_SAMPLE_TIME, count, &child) == 0;
        spin(150);
        pf_sampler_flush();
        _exit(!(fresh && child.samples >= FEWEST / 2 && parent.samples == inherited));
    }
    int status = -1;
    waitpid(pid, &status, 0);
    pf_sampler_unsubscribe(count, &parent);
    assert_int_equal(status, 0);
}

TEST(nothing_is_left_without_a_consumer)
{
    static struct tally tally;
    assert_int_equal(pf_sampler_subscribe(PF_SAMPLE_TIME, count, &tally), 0);
    pf_sampler_unsubscribe(count, &tally);
    assert_true(signal_is_default());
    assert_int_equal(pf_program_threads(), 1);
    pf_sampler_flush();
    size_t before = tally.samples;
    spin(60);
    pf_sampler_flush();
    assert_int_equal(tally.samples, before);
}

TEST(an_undefined_cause_is_refused)
{
    assert_int_equal(pf_sampler_subscribe(PF_SAMPLE_DTLB_MISS, count, NULL), -ENOENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_and_new_threads_are_seen_in_their_own_arrays_by_each_consumer),
        cmocka_unit_test(a_forked_child_starts_afresh), cmocka_unit_test(an_undefined_cause_is_refused),
        cmocka_unit_test(nothing_is_left_without_a_consumer)};
    pf_worker_allow();
    return cmocka_run_group_tests(tests, NULL, NULL) || !forbid_perf() ||
           cmocka_run_group_tests(tests, NULL, NULL) || !pf_sampler_status().by_signal;
}
