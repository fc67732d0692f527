/* Pins against other jobs, and against a mask that changes. It runs on two CPUs, and shows masks as bits. */
#include "exercise.h"

#include <omp.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>

enum { PATIENCE_S = 20 };

static cpu_set_t job;

static unsigned real_mask(void)
{
    cpu_set_t mask = {0};
    unsigned bits = 0, bit = 1;
    REQUIRE(syscall(SYS_sched_getaffinity, 0, sizeof mask, &mask) > 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        bits |= CPU_ISSET(cpu, &mask) ? bit : 0;
        bit <<= CPU_ISSET(cpu, &job);
    }
    return bits;
}

/* Works for a while in a region. Returns each thread's mask as a decimal digit. */
static unsigned team_masks(double seconds)
{
    unsigned digits = 0;
    double until = omp_get_wtime() + seconds;
#pragma omp parallel num_threads(2) reduction(+ : digits)
    {
        while (omp_get_wtime() < until)
            continue;
        digits += real_mask() * (omp_get_thread_num() ? 1 : 10);
    }
    return digits;
}

static unsigned await_team_masks(unsigned wanted)
{
    unsigned masks = 0;
    for (double until = omp_get_wtime() + PATIENCE_S; masks != wanted && omp_get_wtime() < until;)
        masks = team_masks(0.01);
    return masks;
}

static void serial_work(void)
{
    figure("first", team_masks(0));
    for (double until = omp_get_wtime() + PATIENCE_S; real_mask() != 3 && omp_get_wtime() < until;)
        continue;
    figure("serial", real_mask());
    figure("again", team_masks(0));
}

static void pool_workers(void)
{
    pid_t other = fork();
    serial_work();
    REQUIRE(!other || status_of(other) == 0);
}

/* The rivals know nothing of pagefit's, as another user's job would not. */
static void rival(void)
{
    pid_t rivals[2];
    figure("first", team_masks(0));
    for (int i = 0; i < 2; i++)
        if ((rivals[i] = fork()) == 0)
            for (alarm(2 * PATIENCE_S);;)
                continue;
    figure("crowded", await_team_masks(33));
    for (int i = 0; i < 2; i++)
        REQUIRE(kill(rivals[i], SIGKILL) == 0 && status_of(rivals[i]));
    if (getenv("LD_PRELOAD"))
        figure("alone", await_team_masks(12));
}

static void *show_threads_mask(void *unused)
{
    figure("thread", real_mask());
    return unused;
}

static void own_mask(void)
{
    _exit((int)real_mask());
}

static void show_all_masks(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, show_threads_mask, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pid_t child = fork();
    if (child == 0)
        own_mask();
    figure("child", (size_t)WEXITSTATUS(status_of(child)));
    figure("team", team_masks(0));
    usleep(300000);
    figure("later", team_masks(0));
}

static void confines_itself(void)
{
    char command[100];
    team_masks(0);
    snprintf(command, sizeof command, "%s %d >/dev/null", getenv("TASKSET"), getpid());
    REQUIRE(system(command) == 0);
    show_all_masks();
}

/* The mask changes while the team is at work. */
static void is_confined(void)
{
    figure("pid", (size_t)getpid());
    team_masks(0);
#pragma omp parallel num_threads(2)
    {
        fclose(fopen("working", "w"));
        while (access("confined", F_OK) != 0)
            usleep(1000);
    }
    show_all_masks();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(serial_work),     CASE(pool_workers), CASE(rival),
                                             CASE(confines_itself), CASE(is_confined),  {0}};
    REQUIRE(sched_getaffinity(0, sizeof job, &job) == 0 && CPU_COUNT(&job) == 2);
    return run_case(cases, argc, argv);
}
