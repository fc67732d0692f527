/* Takes the steps that its arguments name, as in: fill=64 ready spin=100 raise=15. */
#include "support/kernel_view.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long value;
static void take_steps(char **steps);
static char **later_steps;

static void step_fill(void)
{
    static char *volatile block;
    REQUIRE(value > 0 && (block = malloc((size_t)value << 20)));
    memset(block, 1, (size_t)value << 20);
}

static long thread_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void step_spin(void)
{
    for (long end = thread_ms() + value; thread_ms() < end;)
        continue;
}

static void step_team(void)
{
#pragma omp parallel num_threads(2)
    step_spin();
}

static pthread_barrier_t both;

static void *team_of_one(void *unused)
{
#pragma omp parallel num_threads(1)
    pthread_barrier_wait(&both);
    return unused;
}

/* As GROMACS has its ranks. */
static void step_two_teams(void)
{
    pthread_t other;
    pthread_barrier_init(&both, NULL, 2);
    REQUIRE(pthread_create(&other, NULL, team_of_one, NULL) == 0);
    team_of_one(NULL);
    pthread_join(other, NULL);
}

static void step_ready(void)
{
    char name[32];
    snprintf(name, sizeof name, "ready.%d", (int)getpid());
    FILE *file = fopen(name, "w");
    REQUIRE(file && fprintf(file, "%d\n", (int)getpid()) > 0 && fclose(file) == 0 &&
            rename(name, "ready") == 0);
}

static void step_wait(void)
{
    for (int i = 0; i < 60; i++)
        sleep(1);
}

/* Each child takes the remaining steps. */
static void step_pool(void)
{
    for (long i = 0, count = value; i < count; i++) {
        if (fork() == 0) {
            take_steps(later_steps);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    exit(0);
}

/* As Python's Pool ends its workers, which are leaving anyway. */
static void step_dismiss(void)
{
    int ends[2];
    char byte = 0;
    REQUIRE(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        step_spin();
        _exit(write(ends[1], &byte, 1) != 1);
    }
    REQUIRE(read(ends[0], &byte, 1) == 1 && usleep(100) == 0 && kill(child, SIGTERM) == 0 &&
            wait(NULL) == child);
}

static void step_fork(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void step_raise(void)
{
    kill(getpid(), (int)value);
    step_wait();
}

static void step_segv(void)
{
    *(volatile char *)(value + 8) = 1;
}

static int descend(const volatile char *above)
{
    volatile char frame[512] = {*above};
    return value >= 0 ? descend(frame) + frame[0] : 0;
}

static void step_overflow(void)
{
    descend("");
}

static void step_abort(void)
{
    abort();
}

static void say(const char *line)
{
    if (write(STDOUT_FILENO, line, strlen(line)) < 0)
        _exit(1);
}

static void on_signal(int number)
{
    (void)number;
    say("handled\n");
    _exit(7);
}

/* As libgfortran does. */
static void restore_and_raise(int number)
{
    say("handled\n");
    signal(number, SIG_DFL);
    raise(number);
}

static void raise_again(int number)
{
    say("handled\n");
    raise(number);
}

static void step_handle(void)
{
    REQUIRE(signal((int)value, on_signal) == SIG_DFL);
}

static void step_trace(void)
{
    REQUIRE(signal((int)value, restore_and_raise) == SIG_DFL);
}

static void step_one_shot(void)
{
    REQUIRE(sigaction((int)value,
                      &(struct sigaction){.sa_handler = raise_again, .sa_flags = (int)SA_RESETHAND},
                      NULL) == 0);
}

static void step_actions(void)
{
    struct sigaction action;
    stack_t stack;
    for (int number = 1; number < 32; number++)
        if (sigaction(number, NULL, &action) == 0)
            printf("%d %d %x %d\n", number, action.sa_handler == SIG_DFL, (unsigned)action.sa_flags,
                   sigismember(&action.sa_mask, SIGINT));
    REQUIRE(sigaltstack(NULL, &stack) == 0);
    printf("stack %p %d\n", stack.ss_sp, stack.ss_flags);
}

static void *exit_once_signalled(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    kill(getpid(), SIGTERM);
    usleep(3000);
    exit(0);
    return unused;
}

/* Without pagefit, the signal leaves it no time. */
static void step_rival(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, exit_once_signalled, NULL) == 0);
    step_wait();
}

static void *churn(void *unused)
{
    for (size_t size = 1;; size = size * 7 % 9000001) {
        char *volatile block = malloc(size);
        *block = 1;
        free(block);
    }
    return unused;
}

static void step_churn(void)
{
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        REQUIRE(pthread_create(&thread, NULL, churn, NULL) == 0);
    step_ready();
    churn(NULL);
}

static void take_steps(char **steps)
{
#define STEP(name)                                                                                           \
    {                                                                                                        \
#name, step_##name                                                                                   \
    }
    static const struct {
        const char *name;
        void (*take)(void);
    } known[] = {STEP(fill),     STEP(spin),     STEP(team),    STEP(two_teams), STEP(ready),
                 STEP(wait),     STEP(pool),     STEP(dismiss), STEP(fork),      STEP(raise),
                 STEP(segv),     STEP(overflow), STEP(abort),   STEP(handle),    STEP(trace),
                 STEP(one_shot), STEP(actions),  STEP(rival),   STEP(churn)};
    for (; *steps; steps++) {
        size_t length = strcspn(*steps, "="), found = 0;
        while (strlen(known[found].name) != length || strncmp(known[found].name, *steps, length) != 0)
            REQUIRE(++found < sizeof known / sizeof *known);
        value = (*steps)[length] ? atol(*steps + length + 1) : 0;
        later_steps = steps + 1;
        known[found].take();
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    take_steps(argv + 1);
    return 0;
}
