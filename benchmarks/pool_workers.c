/* A pool with a worker for each CPU. Each runs a parallel region and then serial work, task after task. The
 * size is the serial steps of a task. */
#include "harness.h"
#include "random.h"

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TASKS = 3 };

static bool work(size_t steps)
{
    uint64_t state = 1, sum = 0;
    int members = 0;
    for (int task = 0; task < TASKS; task++) {
#pragma omp parallel reduction(+ : members)
        members++;
        for (size_t i = 0; i < steps; i++)
            sum |= next_random(&state);
    }
    return sum && members == TASKS * omp_get_max_threads();
}

int main(int argc, char **argv)
{
    size_t steps = read_arguments(argc, argv, (struct sizes){200000000, 100000, (size_t)1 << 40}).size,
           wrong = 0;
    int workers = omp_get_num_procs(), status;
    print_problem(omp_get_max_threads(), "%d workers, %d tasks each", workers, TASKS);
    double start = omp_get_wtime();
    for (int i = 0; i < workers; i++)
        if (fork() == 0)
            _exit(!work(steps));
    for (int i = 0; i < workers; i++)
        wrong += wait(&status) < 0 || status;
    print_figure("time", 1e3 * (omp_get_wtime() - start), "ms");
    measure_memory();
    return finish(wrong);
}
