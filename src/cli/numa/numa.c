#include "cli/numa/numa.h"

#include "base/log.h"
#include "cli/bench/launch.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "os/mempolicy.h"
#include "os/vmstat.h"

#include <stdlib.h>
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
            {"rounds", "N", "how often to repeat it all [3]", STORE(rounds), .most = PF_NUMA_MOST_ROUNDS},
            {"json", NULL, "print JSON", STORE(json)},
            /* A memory policy of any kind would keep the balancer away. */
            {"place", .refusal = "'pagefit numa' sets --place itself, for each of its runs"},
            {"migrate", .refusal = "'pagefit numa' sets --migrate itself, for each of its runs"},
            {"report", .refusal = "'pagefit numa' sets --report itself, for each of its runs"},
        },
};

static void choose(struct pf_numa_comparison *comparison, const char *name)
{
    struct pf_numa_kernel *kernel = comparison->kernels;
    while (strcmp(kernel->name, name) != 0)
        if (++kernel == comparison->kernels + PF_NUMA_KERNELS)
            pf_die("there is no kernel '%s'; use stencil, triad or spmv", name);
    kernel->chosen = true;
}

static void read_options(char **argv, struct pf_numa_comparison *out)
{
    struct pf_arguments arguments = pf_flags_parse(&pf_numa_syntax, argv, out, NULL);
    for (char **name = arguments.operands; *name; name++)
        choose(out, *name);
    for (size_t i = 0; i < PF_NUMA_KERNELS; i++)
        out->kernels[i].chosen |= !*arguments.operands;
    out->run_options = arguments.run_options;
    out->run_option_count = arguments.run_option_count;
}

/* Every other round takes the ways backwards, so that a drift in the machine's speed falls on all alike. */
static void run_round(struct pf_numa_comparison *comparison, size_t round)
{
    for (struct pf_numa_kernel *kernel = comparison->kernels; kernel < comparison->kernels + PF_NUMA_KERNELS;
         kernel++) {
        if (kernel->chosen)
            pf_error("round %zu of %zu: %s", round + 1, comparison->rounds, kernel->name);
        for (unsigned step = 0; step < PF_NUMA_WAYS && kernel->chosen; step++) {
            enum pf_numa_way way = round % 2 ? PF_NUMA_WAYS - 1 - step : step;
            if (pf_numa_can_try(comparison, way))
                pf_numa_try(comparison, kernel, way, round);
        }
    }
}

int pf_command_numa(int argc, char **argv)
{
    static struct pf_numa_comparison comparison;
    comparison =
        (struct pf_numa_comparison){.mib = 1024,
                                    .seconds = 20,
                                    .rounds = 3,
                                    .kernels = {{.name = "stencil"}, {.name = "triad"}, {.name = "spmv"}}};
    (void)argc;
    read_options(argv, &comparison);
    struct pf_cpuset nodes;
    comparison.nodes = pf_os_usable_nodes(&nodes) == 0 ? pf_cpuset_count(&nodes) : 1;
    comparison.balancer_is_on = pf_os_numa_balancing();
    pf_launch_prepare();
    for (size_t round = 0; round < comparison.rounds && comparison.nodes > 1; round++)
        run_round(&comparison, round);
    pf_numa_print(&comparison);
    free(comparison.run_options);
    return 0;
}
