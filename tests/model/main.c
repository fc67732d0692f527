/* heap_model FIRST LAST [STEPS]: a run of the heap against its model for each seed from FIRST to LAST, each
 * in a process of its own. A seed with one thread repeats exactly. */
#include "heap/heap.h"
#include "model/kernel.h"
#include "model/random.h"
#include "model/workload.h"
#include "pages/promotion.h"
#include "pages/registry.h"
#include "support/cases.h"

#include <pthread.h>

enum { MOST_THREADS = 6, GENERATIONS = 3, LATE_STEPS = 100, BYSTANDERS = 32 };

_Thread_local uint64_t random_state;

static size_t steps_a_thread;
static pthread_key_t late_key;

static void before_fork(void)
{
    pf_heap_before_fork();
    pf_registry_lock();
    pf_promotion_before_fork();
}

static void in_parent(void)
{
    pf_promotion_unlock();
    pf_registry_unlock();
    pf_heap_after_fork_in_parent();
}

static void in_child(void)
{
    pf_promotion_unlock();
    pf_registry_unlock();
    pf_heap_after_fork_in_child();
}

/* It asks for a second round of destructors, which comes after the heap's own. */
static void work_late(void *round)
{
    if (round == &late_key)
        workload_run(LATE_STEPS);
    else
        pthread_setspecific(late_key, &late_key);
}

static void *work(void *seed)
{
    random_state = (uintptr_t)seed;
    if (one_in(2))
        pthread_setspecific(late_key, &steps_a_thread);
    if (one_in(4))
        workload_drain();
    workload_run(steps_a_thread);
    return NULL;
}

static void run_threads(size_t count, size_t steps)
{
    steps_a_thread = steps / (count + 1) / GENERATIONS;
    REQUIRE(pthread_key_create(&late_key, work_late) == 0);
    for (size_t generation = 0; generation < GENERATIONS; generation++) {
        pthread_t threads[MOST_THREADS];
        for (size_t i = 0; i < count; i++)
            REQUIRE(pthread_create(&threads[i], NULL, work, (void *)(uintptr_t)random_word()) == 0);
        workload_run(steps_a_thread);
        for (size_t i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
}

static pthread_barrier_t bystanders_barrier;

static void *stand_by(void *unused)
{
    REQUIRE(pf_heap_free(pf_heap_alloc(1)));
    pthread_barrier_wait(&bystanders_barrier);
    pthread_barrier_wait(&bystanders_barrier);
    return unused;
}

/* Threads that start while so many others are there refill from the central cache. */
static void run_oversubscribed(size_t count, size_t steps)
{
    pthread_t bystanders[BYSTANDERS];
    pthread_barrier_init(&bystanders_barrier, NULL, BYSTANDERS + 1);
    for (size_t i = 0; i < BYSTANDERS; i++)
        REQUIRE(pthread_create(&bystanders[i], NULL, stand_by, NULL) == 0);
    pthread_barrier_wait(&bystanders_barrier);
    run_threads(count, steps);
    pthread_barrier_wait(&bystanders_barrier);
    for (size_t i = 0; i < BYSTANDERS; i++)
        pthread_join(bystanders[i], NULL);
}

static struct pf_heap_settings any_settings(void)
{
    return (struct pf_heap_settings){.choice = {one_in(4) ? PF_PAGES_BASE : PF_PAGES_AUTO, PF_SOURCE_THP},
                                     .reserve = one_in(6) ? 16 * MIB : 0,
                                     .cpus = 1 + (unsigned)below(4)};
}

/* With every block freed, nothing is in use and nearly all can go back. */
static void check_empty(size_t reserve)
{
    kernel_fail_every(0);
    kernel_hook = NULL;
    workload_drain();
    pf_heap_trim();
    struct pf_heap_totals totals = pf_heap_totals();
    REQUIRE(totals.in_use == 0 || (workload.failures && totals.in_use < totals.mapped));
    REQUIRE(totals.mapped <= reserve + 4 * MIB || workload.failures);
}

/* The low bits of a seed pick the features, so that any 8 in a row have every mix of them. */
static void run_seed(unsigned long seed, size_t steps)
{
    static const struct workload sizes[] = {{.largest = 64 * PF_KIB, .rarity = 200},
                                            {.largest = 4 * MIB, .rarity = 100},
                                            {.largest = 40 * MIB, .rarity = 400}};
    random_state = scramble(seed);
    workload = sizes[seed % PF_COUNT(sizes)];
    size_t threads = seed & 1 ? 1 + below(MOST_THREADS) : 0;
    workload.failures = seed & 2;
    workload.forks = seed & 4;
    bool oversubscribed = seed % 5 < 2;
    kernel_hook = one_in(2) ? workload_hook : NULL;
    struct pf_heap_settings settings = any_settings();
    printf("seed %lu: %zu more threads, blocks up to %zu KiB%s%s%s%s%s%s\n", seed, threads,
           workload.largest / 1024, workload.failures ? ", failures" : "", workload.forks ? ", forks" : "",
           oversubscribed ? ", oversubscribed" : "", kernel_hook ? ", hooks" : "",
           settings.reserve ? ", a reserve" : "",
           settings.choice.page_size == PF_PAGES_BASE ? ", base pages" : "");
    fflush(stdout);

    REQUIRE(pthread_atfork(before_fork, in_parent, in_child) == 0);
    if (one_in(4))
        workload_hook(); /* a library's constructor came first */
    pf_heap_setup(&settings);
    if (one_in(8))
        pf_heap_keep(PF_KEEP_BY_OPTION, true);
    (oversubscribed ? run_oversubscribed : run_threads)(threads, steps);
    check_empty(settings.reserve);
    if (workload.failures)
        printf("  %zu calls refused\n", kernel_all_refusals());
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3 || argc == 4);
    size_t steps = argc == 4 ? strtoul(argv[3], NULL, 10) : 20000;
    for (unsigned long seed = strtoul(argv[1], NULL, 10); seed <= strtoul(argv[2], NULL, 10); seed++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(200 + (unsigned)(steps / 100));
            run_seed(seed, steps);
            exit(0);
        }
        int status = status_of(child);
        if (status) {
            fprintf(stderr, "FAILED, with %s. To run it again: %s %lu %lu %zu\n",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the message above", argv[0], seed,
                    seed, steps);
            return 1;
        }
    }
    return 0;
}
