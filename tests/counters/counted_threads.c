/* counted_threads NAME [COUNT]: threads that cause known numbers of page faults, and live in different ways.
 */
#include "counters/faults.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>

static long count;
static pthread_barrier_t barrier;

static void check(int good)
{
    if (!good)
        abort();
}

static void *bursts(void *number)
{
    for (long i = 0; i < (long)number; i++)
        cause_faults(NULL);
    return NULL;
}

static void run_thread(void *routine(void *), void *argument)
{
    pthread_t thread;
    check(pthread_create(&thread, NULL, routine, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void *leave_by_exit(void *number)
{
    pthread_exit(bursts(number));
}

static int c11_thread(void *number)
{
    bursts(number);
    return 0;
}

static void *wait_for_cancel(void *number)
{
    bursts(number);
    pause();
    return NULL;
}

/* Thread i of the team causes i + 1 bursts. Four others end before it starts, with 4 to 7. */
static void mixed(void)
{
    pthread_t cancelled;
    thrd_t c11;
    run_thread(bursts, (void *)4);
    run_thread(leave_by_exit, (void *)5);
    check(thrd_create(&c11, c11_thread, (void *)6) == thrd_success && thrd_join(c11, NULL) == thrd_success);
    check(pthread_create(&cancelled, NULL, wait_for_cancel, (void *)7) == 0);
    check(pthread_cancel(cancelled) == 0 && pthread_join(cancelled, NULL) == 0);
#pragma omp parallel num_threads(3)
    bursts((void *)(omp_get_thread_num() + 1L));
}

static void print_free_descriptors(void)
{
    int last = -1, free_ones = 0;
    for (int fd; (fd = open("/dev/null", O_RDONLY)) >= 0; free_ones++)
        last = fd;
    printf("free %d\n", free_ones);
    struct stat null, other;
    check(stat("/dev/null", &null) == 0);
    for (int fd = 3; fd <= last; fd++)
        if (fstat(fd, &other) == 0 && other.st_rdev == null.st_rdev)
            close(fd);
}

/* The last of many short threads causes five bursts. */
static void *start_many(void *unused)
{
    for (long i = 1; i <= count; i++)
        run_thread(bursts, i == count ? (void *)5 : NULL);
    return unused;
}

/* Four threads do so at once. */
static void churn(void)
{
    pthread_t creators[4];
    for (int i = 0; i < 4; i++)
        check(pthread_create(&creators[i], NULL, start_many, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(creators[i], NULL);
    print_free_descriptors();
}

static void *in_crowd(void *unused)
{
    pthread_barrier_wait(&barrier);
    return cause_faults(unused);
}

/* All are alive at once. Starting one never takes the lowest descriptor from under its creator. */
static void crowd(void)
{
    static pthread_t threads[256];
    int lowest = dup(0);
    check(count <= 256 && close(lowest) == 0);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++) {
        check(pthread_create(&threads[i], NULL, in_crowd, NULL) == 0);
        check(dup(0) == lowest && close(lowest) == 0);
    }
    print_free_descriptors();
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void forks(void)
{
    run_thread(bursts, (void *)2);
    pid_t child = fork();
    if (child == 0) {
        run_thread(bursts, (void *)9);
        exit(0);
    }
    int status = 1;
    check(waitpid(child, &status, 0) == child && status == 0);
}

/* For a while, there is no descriptor for any counter. */
static void squeezed(void)
{
    struct rlimit limit;
    check(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    check(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1, limit.rlim_max}) == 0);
    run_thread(bursts, (void *)3);
    check(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void spin(union sigval unused)
{
    (void)unused;
    for (struct timespec used = {0}; used.tv_nsec < 200000000 && !used.tv_sec;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    pthread_barrier_wait(&barrier);
}

/* libc starts a timer's thread without calling pthread_create by its name. */
static void hidden(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = spin};
    pthread_barrier_init(&barrier, NULL, 2);
    check(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    check(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    pthread_barrier_wait(&barrier);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenarios[] = {{"mixed", mixed}, {"churn", churn},   {"crowd", crowd},
                     {"forks", forks}, {"hidden", hidden}, {"squeezed", squeezed}};
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof scenarios[0]; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].play();
            return 0;
        }
    }
    return 2;
}
