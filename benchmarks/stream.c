/* Memory bandwidth. The size is the number of elements in each of three arrays. */
#include "harness.h"
#include "storage.h"
#include "stream_kernels.h"

#include <math.h>
#include <omp.h>

enum { COPY, SCALE, ADD, TRIAD, KERNELS };
enum { MIN_PASSES = 10, MAX_PASSES = 1000 };

/* A pass multiplies `a` by FACTOR * (2 + FACTOR), which is 1.0164: the check notices a lost pass, and
 * MAX_PASSES do not overflow. */
static const double FACTOR = 0.42;

static double start_value(size_t i)
{
    return (double)(1 + i % 251);
}

/* The schedule is that of the kernels, so that each thread first touches what it will use. */
static void fill(size_t n, struct arrays x)
{
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; i++) {
        x.a[i] = start_value(i);
        x.b[i] = x.c[i] = 0;
    }
}

static void run_pass(size_t n, struct arrays x, double best[KERNELS])
{
    double clock[KERNELS + 1];
    clock[COPY] = omp_get_wtime();
    stream_copy(n, x.c, x.a);
    clock[SCALE] = omp_get_wtime();
    stream_scale(n, x.b, FACTOR, x.c);
    clock[ADD] = omp_get_wtime();
    stream_add(n, x.c, x.a, x.b);
    clock[TRIAD] = omp_get_wtime();
    stream_triad(n, x.a, x.b, FACTOR, x.c);
    clock[KERNELS] = omp_get_wtime();
    for (int k = 0; k < KERNELS; k++)
        best[k] = fmin(best[k], clock[k + 1] - clock[k]);
}

static size_t count_wrong(size_t n, struct arrays x, int passes)
{
    double growth = FACTOR * (2 + FACTOR), before_last = pow(growth, passes - 1);
    size_t wrong = 0;
#pragma omp parallel for schedule(static) reduction(+ : wrong)
    for (size_t i = 0; i < n; i++) {
        double a = start_value(i) * before_last, tolerance = 1e-10 * a;
        wrong += differs(x.a[i], a * growth, tolerance) + differs(x.b[i], a * FACTOR, tolerance) +
                 differs(x.c[i], a * (1 + FACTOR), tolerance);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    struct run run = read_arguments(argc, argv, (struct sizes){STREAM_ELEMENTS, 1000000, arrays_capacity()});
    double bytes = (double)run.size * sizeof(double);
    print_problem(omp_get_max_threads(), "3 arrays of %.0f MiB", bytes / (1 << 20));
    struct arrays x = arrays_get(run.size);
    fill(run.size, x);

    double best[KERNELS] = {INFINITY, INFINITY, INFINITY, INFINITY}, end = omp_get_wtime() + run.seconds;
    int passes = 0;
    for (; passes < MIN_PASSES || (passes < MAX_PASSES && omp_get_wtime() < end); passes++)
        run_pass(run.size, x, best);
    print_figure("copy", 2e-9 * bytes / best[COPY], "GB/s");
    print_figure("scale", 2e-9 * bytes / best[SCALE], "GB/s");
    print_figure("add", 3e-9 * bytes / best[ADD], "GB/s");
    print_figure("triad", 3e-9 * bytes / best[TRIAD], "GB/s");

    measure_memory();
    size_t wrong = count_wrong(run.size, x, passes);
    arrays_release(x);
    return finish(wrong);
}
