/* counters_scenario NAME: plays one scenario, since counting starts once in a process, and prints the counts.
 */
#include "counters/counters.h"
#include "counters/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(1)))

enum { THREADS = 4, MAX_FD = 1100 };

static pthread_barrier_t barrier;

static void *print_counts(void *prefix)
{
    static const char *const names[] = {"dtlb", "itlb", "faults"};
    struct pf_counts counts;
    pf_counters_read(false, &counts);
    for (int i = 0; i < PF_BASIC_EVENTS; i++) {
        printf("%s%s ", (char *)prefix, names[i]);
        if (counts.of[i].available)
            printf("%" PRIu64 " %s\n", counts.of[i].value, counts.of[i].event);
        else
            puts("none");
    }
    printf("%sreason %s\n", (char *)prefix, counts.unavailable);
    fflush(stdout);
    return NULL;
}

static void run_thread(void *routine(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void plain(void)
{
    pf_counters_start();
    cause_faults(NULL);
    print_counts("");
}

static void *start_counting(void *unused)
{
    pf_counters_start();
    return unused;
}

static void *early_thread(void *unused)
{
    pthread_barrier_wait(&barrier);
    cause_faults(NULL);
    run_thread(cause_faults, NULL);
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

/* Threads that began before counting and still live, their children that have ended, and the main thread.
 * One short-lived thread starts the count, and another reads it. */
static void threads(void)
{
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, early_thread, NULL) == 0);
    run_thread(start_counting, NULL);
    pthread_barrier_wait(&barrier);
    cause_faults(NULL);
    pthread_barrier_wait(&barrier);
    run_thread(print_counts, "");
}

static void forks(void)
{
    pf_counters_start();
    cause_faults(NULL);
    pid_t child = fork();
    if (child == 0) {
        pf_counters_after_fork_in_child();
        pf_counters_start();
        for (int i = 0; i < 5; i++)
            cause_faults(NULL);
        print_counts("child_");
        exit(0);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    cause_faults(NULL);
    print_counts("");
}

/* An eventfd is the hard case: it has the inode of a perf event, and a read would empty it. */
static void reused_descriptors(void)
{
    pf_counters_start();
    for (int fd = 3; fd < MAX_FD; fd++)
        close(fd);
    int own = eventfd(42, EFD_NONBLOCK);
    for (int fd = own + 1; fd < MAX_FD - 8; fd++)
        CHECK(dup2(own, fd) == fd);
    cause_faults(NULL);
    print_counts("");
    pf_counters_after_fork_in_child();
    for (int fd = own; fd < MAX_FD - 8; fd++)
        CHECK(fcntl(fd, F_GETFD) == 0);
    eventfd_t value = 0;
    CHECK(eventfd_read(own, &value) == 0 && value == 42);
}

struct traces {
    int inheritable_fds, low_fds;
    size_t environment_bytes;
    void (*handlers[NSIG])(int);
    cpu_set_t mask;
};

static void take_traces(struct traces *out)
{
    memset(out, 0, sizeof *out);
    for (int fd = 0; fd < MAX_FD; fd++) {
        out->inheritable_fds += fcntl(fd, F_GETFD) == 0;
        out->low_fds += fd < 256 && fcntl(fd, F_GETFD) >= 0;
    }
    for (char **entry = environ; *entry; entry++)
        out->environment_bytes += strlen(*entry);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        out->handlers[number] = action.sa_handler;
    }
    sched_getaffinity(0, sizeof out->mask, &out->mask);
}

static void *idle_thread(void *unused)
{
    pause();
    return unused;
}

/* The threads are as many as a library such as OpenBLAS may have started before main. */
static void leaves_no_trace(void)
{
    for (int i = 0; i < 64; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, idle_thread, NULL) == 0);
    struct traces before, after;
    char words[] = "a b";
    take_traces(&before);
    strtok(words, " ");
    errno = EDOM;
    pf_counters_start();
    CHECK(errno == EDOM);
    CHECK(strtok(NULL, " ") == words + 2);
    take_traces(&after);
    CHECK(memcmp(&before, &after, sizeof before) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenarios[] = {{"plain", plain},
                     {"threads", threads},
                     {"forks", forks},
                     {"reused_descriptors", reused_descriptors},
                     {"leaves_no_trace", leaves_no_trace}};
    for (size_t i = 0; argc == 2 && i < PF_COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].play();
            return 0;
        }
    }
    return 2;
}
