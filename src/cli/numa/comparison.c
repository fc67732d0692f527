#include "cli/numa/comparison.h"

#include "cli/allocate.h"
#include "cli/bench/catalog.h"
#include "cli/measure/scratch.h"
#include "os/page_sizes.h"
#include "os/vmstat.h"

#include <stdlib.h>
#include <string.h>

static struct pf_process launch(const struct pf_numa_kernel *kernel, enum pf_numa_way way, char *report)
{
    struct pf_numa_comparison *comparison = kernel->comparison;
    char program[PATH_MAX], mib[24], seconds[24];
    pf_benchmark_file("../numa-kernels", program);
    pf_format(mib, sizeof mib, "%zu", comparison->mib);
    pf_format(seconds, sizeof seconds, "%zu", comparison->seconds);
    char *head[] = {comparison->runner.self, "run", "--bind=spread", "--counters=off", "--profile=none"};
    char *migrate = way == PF_NUMA_PAGEFIT ? "--migrate=on" : "--migrate=off";
    char *fill = way == PF_NUMA_IDEAL ? "parallel" : "serial";
    char *balance = way == PF_NUMA_NONE || way == PF_NUMA_IDEAL ? "unbalanced" : "balanced";
    char *tail[] = {"--place=first-touch", migrate, "--report", report, "--",    program,
                    (char *)kernel->name,  mib,     seconds,    fill,   balance, NULL};
    size_t count = comparison->run_option_count - 1;
    char **argv = pf_allocate(PF_COUNT(head) + count + PF_COUNT(tail), sizeof *argv);
    memcpy(argv, head, sizeof head);
    memcpy(argv + PF_COUNT(head), comparison->run_options + 1, count * sizeof *argv);
    memcpy(argv + PF_COUNT(head) + count, tail, sizeof tail);
    struct pf_process process = pf_runner_run(&comparison->runner, (struct pf_job){.argv = argv});
    free(argv);
    return process;
}

static void read_migration(const struct pf_report *report, void *out)
{
    *(struct pf_report_migration *)out = report->migration;
}

static enum pf_run_result measure(void *context, size_t way, struct pf_run *out)
{
    const struct pf_numa_kernel *kernel = context;
    struct pf_runner *runner = &kernel->comparison->runner;
    struct pf_report_folder reports;
    struct pf_report_migration migration = {0};
    pf_report_folder_make(&reports, false);
    uint64_t balanced = pf_os_vmstat("numa_pages_migrated");
    struct pf_process process = launch(kernel, way, reports.file);
    balanced = pf_os_vmstat("numa_pages_migrated") - balanced;
    pf_report_folder_drain(&reports, read_migration, &migration);
    if (pf_process_was_aborted(&process)) {
        pf_runner_close_or_raise(runner);
        exit(PF_EXIT_FAILURE);
    }
    char line[256];
    double *figures = out->values;
    if (!migration.state[0] || process.status != 0 ||
        sscanf(pf_output_tail(runner->out, line, sizeof line), "%d %lf %lf %lf %lf",
               &kernel->comparison->threads, &figures[PF_NUMA_LOCAL_BEFORE], &figures[PF_NUMA_LOCAL_AFTER],
               &figures[PF_NUMA_MEAN_MS], &figures[PF_NUMA_SETTLED_MS]) != 5) {
        pf_runner_show_output(runner);
        pf_die("the %s kernel failed. If memory ran out, lower --mib.", kernel->name);
    }
    if (strcmp(migration.state, "unavailable") == 0)
        pf_die("pages cannot be migrated here: %s", migration.reason);
    uint64_t pages = migration.bytes_moved / pf_os_base_page_size();
    bool may_balance = way == PF_NUMA_BALANCER || way == PF_NUMA_PAGEFIT;
    figures[PF_NUMA_PAGES_MOVED] = (double)(pages + (may_balance ? balanced : 0));
    out->seconds = process.seconds;
    return PF_RUN_MEASURED;
}

struct pf_gain pf_numa_gain(const struct pf_numa_kernel *kernel, enum pf_numa_way way)
{
    return pf_series_gain((struct pf_series){&kernel->experiment, way, PF_NUMA_SETTLED_MS, 0}, PF_NUMA_NONE,
                          false);
}

static bool is_decided(const void *kernel, double risk)
{
    return pf_verdict_of(pf_numa_gain(kernel, PF_NUMA_PAGEFIT), PF_LEVEL_MARGIN, risk) != PF_UNDECIDED;
}

void pf_numa_compare(struct pf_numa_comparison *comparison, struct pf_numa_kernel *kernel)
{
    struct pf_lineup ways = {comparison->balancer_is_on ? 4 : 3,
                             {PF_NUMA_NONE, PF_NUMA_PAGEFIT, PF_NUMA_IDEAL, PF_NUMA_BALANCER}};
    kernel->comparison = comparison;
    kernel->experiment = (struct pf_experiment){.measure = measure, .context = kernel};
    pf_experiment_conduct(&kernel->experiment, ways, comparison->effort, is_decided);
}
