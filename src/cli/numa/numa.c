/* pagefit numa: page migration, beside none and beside the kernel's balancer. */
#include "cli/commands.h"

#include "base/log.h"
#include "cli/flags.h"
#include "cli/json_output.h"
#include "cli/numa/comparison.h"
#include "os/mempolicy.h"
#include "os/page_sizes.h"
#include "os/vmstat.h"
#include "report/words.h"

#include <string.h>

#define STORE(member) PF_STORE(struct pf_numa_comparison, member)
const struct pf_syntax pf_numa_syntax = {
    .name = "numa",
    .summary = "compare page migration with none, and with the kernel's balancer",
    .usage = "[options] [stencil] [triad] [spmv]",
    .description = "Fills arrays on one thread and iterates on all: with no migration, with the kernel's "
                   "balancer, and with --migrate on. It compares where the pages end up, and the time.",
    .notes = "The options of 'pagefit run' apply to every run.",
    .takes_settings = true,
    .flags =
        {
            {"mib", "N", "the size of each array in MiB; a kernel has up to three [1024]", STORE(mib),
             .most = 500000},
            {"seconds", "N", "how long each run iterates [20]", STORE(seconds), .most = 86400},
            {"rounds", "N", "how often to run each kernel in each way [until the result is decided]",
             STORE(effort.rounds), .most = 99},
            {"budget", "TIME", "how long a kernel may take, if 3 rounds do not decide it [8m]",
             STORE(effort.budget)},
            {"json", NULL, "print JSON", STORE(json)},
            /* A memory policy of any kind would keep the balancer away. */
            {"place", .refusal = "'pagefit numa' sets --place itself, for each of its runs"},
            {"migrate", .refusal = "'pagefit numa' sets --migrate itself, for each of its runs"},
            {"report", .refusal = "'pagefit numa' sets --report itself, for each of its runs"},
        },
};

static struct pf_numa_kernel kernels[] = {{.name = "stencil"}, {.name = "triad"}, {.name = "spmv"}};
static struct pf_numa_comparison comparison = {
    .mib = 1024, .seconds = 20, .effort = {.budget = 480, .fewest = 3}};

static const char *const way_names[PF_NUMA_WAYS] = {"none", "balancer", "pagefit", "parallel-fill"};
static const char balancer_is_off[] =
    "the kernel's balancer is off; try: sudo sysctl -w kernel.numa_balancing=1";

static void read_options(char **argv)
{
    struct pf_arguments arguments = pf_flags_parse(&pf_numa_syntax, argv, &comparison, NULL);
    for (char **name = arguments.operands; *name; name++) {
        struct pf_numa_kernel *kernel = kernels;
        while (strcmp(kernel->name, *name) != 0)
            if (++kernel == kernels + PF_COUNT(kernels))
                pf_die("there is no kernel '%s'; use stencil, triad or spmv", *name);
        kernel->chosen = true;
    }
    for (size_t i = 0; i < PF_COUNT(kernels); i++)
        kernels[i].chosen |= !*arguments.operands;
    comparison.run_options = arguments.run_options;
    comparison.run_option_count = arguments.run_option_count;
}

/* Prints the row, or with --json adds it to `rows`. */
static void show_row(const struct pf_numa_kernel *kernel, enum pf_numa_way way, json_t *rows)
{
    static const char *const keys[PF_NUMA_FIGURES] = {"local_percent_before", "local_percent_after",
                                                      "pages_moved", "mean_ms", "settled_ms"};
    bool tried = kernel->experiment.variants[way].runs;
    json_t *row = json_pack("{ss ss so}", "kernel", kernel->name, "way", way_names[way], "unavailable",
                            pf_json_text(tried ? NULL : balancer_is_off));
    double of[PF_NUMA_FIGURES];
    for (size_t figure = 0; figure < PF_NUMA_FIGURES; figure++) {
        struct pf_stats stats = pf_series_stats((struct pf_series){&kernel->experiment, way, figure, 0});
        of[figure] = stats.median;
        json_object_set_new(
            row, keys[figure],
            tried ? json_pack("{sf sf sf}", "median", stats.median, "min", stats.min, "max", stats.max)
                  : json_null());
    }
    struct pf_gain gain = pf_numa_gain(kernel, way);
    struct pf_interval speedup = pf_gain_ratio(gain);
    enum pf_verdict verdict = pf_verdict_of(gain, PF_LEVEL_MARGIN, PF_INTERVAL_RISK);
    if (way != PF_NUMA_NONE)
        pf_json_add_speedup(row, speedup, verdict);
    json_array_append_new(rows, row);
    if (comparison.json)
        return;
    printf("%-8s %-13s ", kernel->name, way_names[way]);
    if (!tried)
        printf("unavailable: %s", balancer_is_off);
    else
        printf("%5.0f%% %5.0f%% %12s %10s %10s", of[PF_NUMA_LOCAL_BEFORE], of[PF_NUMA_LOCAL_AFTER],
               pf_count_word((uint64_t)of[PF_NUMA_PAGES_MOVED]).text, pf_value_word(of[PF_NUMA_MEAN_MS]).text,
               pf_value_word(of[PF_NUMA_SETTLED_MS]).text);
    if (tried && way != PF_NUMA_NONE)
        printf(" %8.2fx %13s  %s", speedup.value, pf_interval_word(speedup).text, pf_verdict_name(verdict));
    putchar('\n');
}

static void print_heading(size_t rounds)
{
    if (comparison.nodes < 2) {
        puts("This job has one NUMA node, so there is nothing to compare.");
        return;
    }
    printf(
        "%u nodes, %d threads, arrays of %zu MiB, %zu s a run, medians of up to %zu. Pages moved are of %s.\n"
        "Level means within %g%%.\n\n",
        comparison.nodes, comparison.threads, comparison.mib, comparison.seconds, rounds,
        pf_size_word(pf_os_base_page_size()).text, 100 * PF_LEVEL_MARGIN);
    printf("%-22s %13s %12s %21s\n", "", "local pages", "", "ms an iteration");
    printf("%-8s %-13s %6s %6s %12s %10s %10s %9s %13s\n", "kernel", "migration", "start", "end",
           "pages moved", "mean", "settled", "speed-up", "95% interval");
}

static void print_results(size_t rounds)
{
    json_t *rows = json_array();
    if (!comparison.json)
        print_heading(rounds);
    for (size_t i = 0; i < PF_COUNT(kernels); i++)
        for (enum pf_numa_way way = 0; way < PF_NUMA_WAYS && kernels[i].experiment.round; way++)
            show_row(&kernels[i], way, rows);
    if (comparison.json)
        pf_json_print(json_pack("{si si sI si si si sO}", "nodes", (int)comparison.nodes, "threads",
                                comparison.threads, "array_bytes", (json_int_t)comparison.mib << 20,
                                "seconds", (int)comparison.seconds, "rounds", (int)rounds, "page_size",
                                (int)pf_os_base_page_size(), "results", rows));
    json_decref(rows);
}

int pf_command_numa(int argc, char **argv)
{
    (void)argc;
    read_options(argv);
    struct pf_cpuset nodes;
    comparison.nodes = pf_os_usable_nodes(&nodes) == 0 ? pf_cpuset_count(&nodes) : 1;
    comparison.balancer_is_on = pf_os_numa_balancing();
    pf_runner_drop_preloads();
    pf_runner_open(&comparison.runner);
    size_t rounds = 0;
    for (size_t i = 0; i < PF_COUNT(kernels) && comparison.nodes > 1; i++) {
        if (!kernels[i].chosen)
            continue;
        pf_error("running %s", kernels[i].name);
        pf_numa_compare(&comparison, &kernels[i]);
        rounds = pf_max(rounds, kernels[i].experiment.round);
    }
    pf_runner_close_or_raise(&comparison.runner);
    print_results(rounds);
    return 0;
}
