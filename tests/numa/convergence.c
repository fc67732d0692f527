/* numa_convergence MIB [KERNEL...] [WORD...]: runs the kernels in turn at each iteration, until the kernel's
 * view shows each at least 90% local. It knows nothing of pagefit.
 *
 *     parallel   fills the arrays on the threads that use them
 *     malloc     does not align them. Huge pages then straddle the threads' parts, which must be long
 *     rotate     then moves each thread to the next node, and does it again
 *     rest       before that, and at the end, goes on until the sampler's thread has ended
 *     few        stops after three iterations */
#include "kernels.h"
#include "nodes.h"
#include "support/cases.h"

#include <omp.h>

static char **words;

static bool has_word(const char *word)
{
    for (char **at = words; *at; at++)
        if (strcmp(*at, word) == 0)
            return true;
    return false;
}

#define EACH_KERNEL(kernel)                                                                                  \
    for (struct kernel *kernel = kernels; (kernel) < kernels + KERNELS; (kernel)++) /* NOLINT */             \
        if (has_word((kernel)->name))

static void iterate(void)
{
    EACH_KERNEL (kernel)
        kernel->step();
}

struct shares {
    size_t of[KERNELS], worst;
};

static struct shares read_shares(void)
{
    struct shares shares = {.worst = 100};
    EACH_KERNEL (kernel) {
        size_t share = shares.of[kernel - kernels] = (size_t)local_percent(kernel);
        shares.worst = share < shares.worst ? share : shares.worst;
    }
    return shares;
}

static void show_shares(const char *moment, struct shares shares)
{
    EACH_KERNEL (kernel)
        printf("%s_%s %zu\n", moment, kernel->name, shares.of[kernel - kernels]);
    figure(moment, shares.worst);
}

static void iterate_while_sampled_is(bool sampled)
{
    for (double deadline = omp_get_wtime() + PATIENCE_S; is_sampled() == sampled; iterate())
        REQUIRE(omp_get_wtime() < deadline);
}

/* It shows the reading that ended the loop, since the manager may be moving pages still. */
static void converge(const char *moment)
{
    int iterations = 0;
    double deadline = omp_get_wtime() + PATIENCE_S;
    struct shares shares = read_shares();
    while (shares.worst < 90 && omp_get_wtime() < deadline) {
        iterate();
        shares = read_shares();
        if (has_word("few") && ++iterations == 3)
            break;
    }
    if (has_word("rest")) {
        iterate_while_sampled_is(false);
        iterate_while_sampled_is(true);
        shares = read_shares();
    }
    show_shares(moment, shares);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    words = argv + 2;
    array_alignment = has_word("malloc") ? 0 : 2 * MIB;
    EACH_KERNEL (kernel)
        kernel->create(kernel, strtoul(argv[1], NULL, 10) * MIB, !has_word("parallel"));
    show_shares("start", read_shares());
    converge("end");
    if (has_word("rotate")) {
#pragma omp parallel
        run_on_node((current_node() + 1) % node_count());
        show_shares("rotated", read_shares());
        converge("followed");
    }
    EACH_KERNEL (kernel)
        REQUIRE(kernel->count_errors() == 0);
    show_view(view_range(NULL, SIZE_MAX));
    return 0;
}
