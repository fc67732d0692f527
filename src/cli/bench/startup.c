#include "cli/bench/startup.h"

#include "cli/program.h"
#include "cli/shim.h"

#include <math.h>

enum { ROUNDS = 301, QUICK_ROUNDS = 5 };
enum { PLAIN, PRELOAD, LAUNCHER, WAYS };

struct startup {
    struct pf_runner *runner;
    struct pf_job jobs[WAYS];
};

static enum pf_run_result measure(void *context, size_t way, struct pf_run *out)
{
    struct startup *startup = context;
    struct pf_process process = pf_runner_run(startup->runner, startup->jobs[way]);
    out->values[0] = 1000 * process.seconds;
    return pf_process_was_aborted(&process) ? PF_RUN_STOP : process.status ? PF_RUN_FAILED : PF_RUN_MEASURED;
}

static struct pf_interval added_ms(const struct pf_experiment *experiment, size_t way)
{
    double added[ROUNDS];
    for (size_t round = 0; round < experiment->round; round++)
        added[round] = pf_series_at((struct pf_series){experiment, way, 0, 0}, round) -
                       pf_series_at((struct pf_series){experiment, PLAIN, 0, 0}, round);
    return pf_gain_interval(pf_gain_of(added, experiment->round));
}

void pf_bench_time_startup(struct pf_bench_results *results)
{
    static struct pf_program program;
    results->preload_ms.value = results->launcher_ms.value = NAN;
    if (pf_program_find("true", &program) != 0 || program.barrier) {
        pf_bench_note(results, "start-up",
                      "PATH has no `true` that takes a preload, so start-up is not measured");
        return;
    }
    char shim[PATH_MAX], preload[PATH_MAX + 16], *bare[] = {program.path, NULL};
    pf_shim_find(shim);
    pf_format(preload, sizeof preload, "LD_PRELOAD=%s", shim);
    /* Reading the options exported the launcher's default for counters, which is not that of a bare preload.
     */
    struct startup startup = {
        &results->runner,
        {[PLAIN] = {.argv = bare},
         [PRELOAD] = {.argv = bare, .variables = (char *[]){preload, "PAGEFIT_COUNTERS=off", NULL}},
         [LAUNCHER] = {.argv = (char *[]){results->runner.self, "run", program.path, NULL}}}};
    struct pf_experiment experiment = {.measure = measure, .context = &startup};
    results->runner.peak_bytes = 0;
    pf_experiment_conduct(&experiment, pf_lineup_of(WAYS),
                          (struct pf_effort){.rounds = results->plan->quick ? QUICK_ROUNDS : ROUNDS}, NULL);
    results->preload_ms = added_ms(&experiment, PRELOAD);
    results->launcher_ms = added_ms(&experiment, LAUNCHER);
    pf_experiment_free(&experiment);
}
