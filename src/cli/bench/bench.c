/* pagefit bench: runs the bundled benchmarks with and without pagefit, and compares them. */
#include "cli/commands.h"

#include "cli/bench/options.h"
#include "cli/bench/peers.h"
#include "cli/bench/pool.h"
#include "cli/bench/print.h"
#include "cli/bench/startup.h"
#include "cli/bench/trial.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The dynamic linker would only warn, and run the program plain. */
static void check_preload(struct pf_runner *runner, char *program, const struct pf_bench_column *column)
{
    const char *library = pf_column_get(column, "LD_PRELOAD");
    if (!*library || strpbrk(library, ": "))
        pf_die("--against '%s': give one library, with no blank or colon in its path", library);
    /* As ldd does: the linker lists what it loads, and runs none of it. */
    struct pf_bench_output output;
    setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
    struct pf_process process = pf_bench_launch(runner, column, (char *[]){program, NULL}, &output);
    unsetenv("LD_TRACE_LOADED_OBJECTS");
    if (process.status != 0 || strstr(output.err, "cannot be preloaded") || strstr(output.out, "not found"))
        pf_die("--against %s: it cannot be preloaded. Give the path of a shared library, or a name that "
               "`ldconfig -p` lists",
               library);
}

/* Dies unless each benchmark is installed and each library can be preloaded. */
static void check_files(const struct pf_bench_plan *plan, struct pf_runner *runner)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        const struct pf_benchmark *benchmark = plan->benchmarks[i];
        pf_benchmark_path(benchmark, path);
        if (access(path, X_OK) != 0)
            pf_die("cannot run %s: %s. Build and install pagefit with -DPAGEFIT_BENCHMARKS=ON%s", path,
                   strerror(errno),
                   benchmark->traits & PF_TRAIT_OPTIONAL ? ", and compilers for C++ and Fortran" : "");
    }
    for (size_t i = 0; i < plan->column_count; i++)
        if (plan->columns[i].kind == PF_COLUMN_AGAINST)
            check_preload(runner, path, &plan->columns[i]);
}

static void prepare(struct pf_bench_plan *plan, struct pf_bench_results *results)
{
    pf_runner_drop_preloads();
    pf_runner_open(&results->runner);
    check_files(plan, &results->runner);
    if (plan->peers)
        pf_peers_add_columns(plan, results);
    /* Ctrl-C must work at the question about the pool. */
    pf_runner_close_or_raise(&results->runner);
    if (plan->peers)
        pf_peers_borrow_pool(plan, results);
}

static void compare(const struct pf_bench_plan *plan, struct pf_bench_results *results)
{
    pf_runner_open(&results->runner);
    for (size_t i = 0; i < plan->benchmark_count && results->status == 0; i++) {
        if (plan->verbosity != PF_QUIET)
            pf_error("%s, %zu of %zu", plan->benchmarks[i]->name, i + 1, plan->benchmark_count);
        results->of[i] = (struct pf_bench_result){.all = results, .benchmark = plan->benchmarks[i]};
        pf_bench_compare(&results->of[i]);
    }
    pf_bench_pool_return();
    if (results->status == 0 && plan->peers) {
        pf_bench_time_startup(results);
        pf_peers_note_small_pages(results);
    }
    pf_runner_close_or_raise(&results->runner);
}

int pf_command_bench(int argc, char **argv)
{
    (void)argc;
    static struct pf_bench_plan plan;
    static struct pf_bench_results results;
    results.plan = &plan;
    pf_bench_read_options(argv, &plan);
    if (plan.list) {
        (plan.json ? pf_bench_list_json : pf_bench_list_table)(&plan);
        return 0;
    }
    prepare(&plan, &results);
    compare(&plan, &results);
    if (results.status == 0)
        (plan.json ? pf_bench_print_json : plan.csv ? pf_bench_print_csv : pf_bench_print_table)(&results);
    return results.status;
}
