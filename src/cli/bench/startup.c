/* What pagefit adds to the run of a program that does nothing. */
#include "cli/bench/bench.h"

#include "cli/bench/launch.h"
#include "cli/measure/stats.h"
#include "cli/program.h"
#include "cli/shim.h"

#include <math.h>
#include <time.h>

enum { RUNS = 301, QUICK_RUNS = 5 };
enum { PLAIN, PRELOAD, LAUNCHER, WAYS };

/* NAN if it fails. */
static double time_ms(const char *const *command, const char *preload)
{
    struct pf_launch run;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pf_launch(command, preload, &run);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ms = 1e3 * (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_nsec - start.tv_nsec);
    return run.status == 0 ? ms : NAN;
}

void pf_bench_time_startup(struct pf_bench_results *results)
{
    static struct pf_program program;
    results->preload_ms = results->launcher_ms = NAN;
    if (pf_program_find("true", &program) != 0 || program.barrier) {
        pf_bench_note(results, "start-up",
                      "PATH has no `true` that takes a preload, so start-up is not measured");
        return;
    }
    char shim[PATH_MAX];
    pf_shim_find(shim);
    const char *bare[] = {program.path, NULL}, *launched[] = {"/proc/self/exe", "run", program.path, NULL};
    /* Reading the options exported the launcher's default, which is not that of a bare preload. */
    struct pf_bench_column bare_defaults = {0};
    pf_column_set(&bare_defaults, "PAGEFIT_COUNTERS", "off");
    double times[WAYS][RUNS];
    size_t runs = results->plan->quick ? QUICK_RUNS : RUNS;
    for (size_t i = 0; i < runs; i++) {
        times[PLAIN][i] = time_ms(bare, NULL);
        struct pf_column_undo undo = pf_column_enter(&bare_defaults);
        times[PRELOAD][i] = time_ms(bare, shim);
        pf_column_leave(&bare_defaults, undo);
        times[LAUNCHER][i] = time_ms(launched, NULL);
    }
    double plain = pf_stats_of(times[PLAIN], runs).median;
    results->preload_ms = pf_stats_of(times[PRELOAD], runs).median - plain;
    results->launcher_ms = pf_stats_of(times[LAUNCHER], runs).median - plain;
}
