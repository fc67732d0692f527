#include "cli/bench/options.h"

#include "base/spelling.h"
#include "cli/allocate.h"
#include "cli/bench/peers.h"
#include "cli/bench/sweep.h"
#include "cli/commands.h"
#include "cli/flags.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FEWEST_ROUNDS = 5, FEWEST_PEER_ROUNDS = 3, DEFAULT_BUDGET = 30, MAX_AGAINST = 8 };

struct parser {
    struct pf_bench_plan plan;
    size_t library_count;
    const char *libraries[MAX_AGAINST];
    struct pf_sweep sweep;
    bool named, chosen[PF_BENCHMARK_COUNT];
    struct pf_benchmark jobs[PF_BENCHMARK_COUNT];
    const char *needs_peers; /* the name of a flag */
};

static void read_against(void *to, struct pf_given given)
{
    struct parser *parser = to;
    if (parser->library_count == MAX_AGAINST)
        pf_die("--against can be given at most %d times", MAX_AGAINST);
    parser->libraries[parser->library_count++] = given.value;
}

static void read_job(void *to, struct pf_given given)
{
    struct parser *parser = to;
    size_t index = parser->plan.benchmark_count++;
    if (index == PF_BENCHMARK_COUNT)
        pf_die("--job can be given at most %d times", PF_BENCHMARK_COUNT);
    char *path = realpath(given.value, NULL);
    if (!path || access(path, X_OK) != 0)
        pf_die("--job '%s': %s. Give a program or script that you can run", given.value, strerror(errno));
    const char *name = pf_base_name(given.value);
    parser->jobs[index] =
        (struct pf_benchmark){pf_need(strndup(name, 1 + strcspn(name + 1, "."))), PF_TRAIT_JOB, path};
    parser->plan.benchmarks[index] = &parser->jobs[index];
}

static void read_only_peers(void *to, struct pf_given given)
{
    struct pf_bench_plan *plan = to;
    plan->peers = true;
    pf_peers_choose(&plan->peer_choice, given.value);
}

static void read_peer_library(void *to, struct pf_given given)
{
    struct parser *parser = to;
    parser->needs_peers = given.flag->name;
    pf_peers_give_library(&parser->plan.peer_choice, given.value);
}

static void read_pool(void *to, struct pf_given given)
{
    struct parser *parser = to;
    parser->needs_peers = given.flag->name;
    if (pf_parse_size(pf_slice_of(given.value), &parser->plan.peer_choice.pool_bytes) != 0)
        pf_die("--pool '%s': give a size such as 4G, or 0 to leave the pool as it is", given.value);
    parser->plan.peer_choice.pool_given = true;
}

static void read_sweep(void *to, struct pf_given given)
{
    struct parser *parser = to;
    pf_sweep_add(&parser->sweep, given.value);
    parser->plan.sweep = true;
}

static void read_size(void *to, struct pf_given given)
{
    size_t *size = to;
    if (pf_parse_size(pf_slice_of(given.value), size) != 0 || !*size)
        pf_die("--size '%s': give a number above 0, such as 4096 or 16M", given.value);
}

#define STORE(member) PF_STORE(struct parser, member)
const struct pf_syntax pf_bench_syntax = {
    .name = "bench",
    .summary = "compare the bundled benchmarks with and without pagefit",
    .usage = "[options] [NAME...]",
    .description = "Runs benchmarks with and without pagefit, in interleaved rounds. A NAME is 'all', or "
                   "words of the benchmarks' names: stream, matmul-naive, static, alloc. The default is "
                   "stream and the C matmuls, or all with --peers.",
    .notes = "The options of 'pagefit run', such as --pages and --bind, apply to the runs under pagefit. The "
             "status is 1 if a benchmark fails, and 125 if pagefit does.",
    .takes_settings = true,
    .flags =
        {
            {"rounds", "N", "how often to run each benchmark in each column [until the result is decided]",
             STORE(plan.effort.rounds), .most = PF_BENCH_MAX_ROUNDS},
            {"budget", "TIME",
             "how long a benchmark may take, if 5 rounds (3 with --peers) do not decide it [30s]",
             STORE(plan.effort.budget)},
            {"job", "FILE", "time this program or script in place of the bundled ones; may be repeated",
             .read = read_job},
            {"against", "LIB", "add a column with this library preloaded; may be repeated",
             .read = read_against},
            {"peers", NULL, "run all benchmarks against other allocators, each at its best",
             STORE(plan.peers)},
            {"only-peers", "A,B", "the same against some of them",
             PF_READ(struct parser, plan, read_only_peers)},
            {"peer-lib", "PEER=FILE", "the library of a peer, such as mimalloc-conda",
             .read = read_peer_library},
            {"pool", "SIZE", "the hugetlb pool that the peers should have [3G, and 128M a CPU]",
             .read = read_pool},
            {"yes", NULL, "grow the pool for the peers without asking; it is restored afterwards",
             STORE(plan.peer_choice.may_change_pool)},
            {"sweep", "AXIS", "vary all, pages, bind or threads, or as in pages=base,2M; may be repeated",
             .read = read_sweep},
            {"size", "N", "the problem size: array elements, matrix order, bytes or objects",
             PF_READ(struct parser, plan.size, read_size)},
            {"quick", NULL, "tiny problems, to see that all works", STORE(plan.quick)},
            {"json", NULL, "print JSON, with the figure of every round", STORE(plan.json)},
            {"csv", NULL, "print CSV, with a row for each figure and column", STORE(plan.csv)},
            {"list", NULL, "list the benchmarks, and run nothing", STORE(plan.list)},
            {"dry-run",
             .refusal =
                 "--dry-run is an option of pagefit run alone. For the benchmarks: pagefit bench --list"},
            {"report",
             .refusal = "--report is an option of pagefit run alone. For the figures: pagefit bench --json"},
        },
};

static _Noreturn void reject_name(const char *name)
{
    struct pf_guess guess = {.typed = pf_slice_of(name)};
    for (size_t i = 0; i < PF_BENCHMARK_COUNT; i++)
        pf_guess_consider(&guess, pf_benchmarks[i].name);
    if (guess.best)
        pf_die("'%s' is no benchmark. Did you mean %s?", name, guess.best);
    pf_die("'%s' is no benchmark. For the list: pagefit bench --list", name);
}

static void choose(struct parser *parser, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < PF_BENCHMARK_COUNT; i++)
        if (pf_benchmark_matches(&pf_benchmarks[i], name))
            found = parser->chosen[i] = true;
    if (!found)
        reject_name(name);
    parser->named = true;
}

/* A column is named after its library's file, or by the whole path if that name is taken. */
static void add_library(struct pf_bench_plan *plan, const char *library)
{
    const char *name = pf_base_name(library);
    for (size_t i = 0; i < plan->column_count; i++)
        if (strcmp(plan->columns[i].name, name) == 0)
            name = library;
    pf_column_set(pf_bench_add_column(plan, PF_COLUMN_AGAINST, name), "LD_PRELOAD", library);
}

static void add_columns(const struct parser *parser, struct pf_bench_plan *plan)
{
    if (!plan->peers && (parser->needs_peers || plan->peer_choice.may_change_pool))
        pf_die("--%s needs --peers", parser->needs_peers ? parser->needs_peers : "yes");
    if (plan->sweep && (plan->peers || parser->library_count))
        pf_die("--sweep compares pagefit's own settings, so it cannot go with --peers or --against");
    if (plan->sweep) {
        pf_sweep_add_columns(&parser->sweep, plan);
        return;
    }
    pf_bench_add_column(plan, PF_COLUMN_PLAIN, "plain");
    pf_bench_add_column(plan, PF_COLUMN_PAGEFIT, "pagefit");
    for (size_t i = 0; i < parser->library_count; i++)
        add_library(plan, parser->libraries[i]);
}

static bool was_left_unbuilt(const struct pf_benchmark *benchmark)
{
    if (!(benchmark->traits & PF_TRAIT_OPTIONAL))
        return false;
    char path[PATH_MAX];
    pf_benchmark_file(benchmark->name, path);
    return access(path, F_OK) != 0;
}

/* An optional benchmark that was not built is passed over, unless that would leave none. */
static void add_benchmarks(const struct parser *parser, struct pf_bench_plan *plan)
{
    for (int pass = 0; pass < 2 && !plan->benchmark_count; pass++) {
        for (const struct pf_benchmark *entry = pf_benchmarks; entry < pf_benchmarks + PF_BENCHMARK_COUNT;
             entry++) {
            bool usual = plan->list || plan->peers || entry->traits & PF_TRAIT_DEFAULT;
            if ((parser->named ? parser->chosen[entry - pf_benchmarks] : usual) &&
                (pass || !was_left_unbuilt(entry)))
                plan->benchmarks[plan->benchmark_count++] = entry;
        }
    }
}

void pf_bench_read_options(char **argv, struct pf_bench_plan *out)
{
    static struct pf_settings settings;
    static struct parser parser;
    struct pf_arguments arguments = pf_flags_parse(&pf_bench_syntax, argv, &parser, &settings);
    for (char **name = arguments.operands; *name; name++)
        choose(&parser, *name);
    *out = parser.plan;
    if (out->benchmark_count && parser.named)
        pf_die("give --job or the names of bundled benchmarks, not both");
    if (out->json && out->csv)
        pf_die("give --json or --csv, not both");
    if (out->list && out->csv)
        pf_die("--list has no CSV form. Use --json");
    pf_settings_load(&settings, NULL);
    if (settings.config.disable)
        pf_settings_require_effect(&settings);
    pf_settings_warn();
    out->verbosity = settings.config.verbosity;
    out->run_options = arguments.run_options;
    out->effort.fewest = out->peers ? FEWEST_PEER_ROUNDS : FEWEST_ROUNDS;
    if (!out->effort.budget && !out->quick)
        out->effort.budget = DEFAULT_BUDGET;
    add_columns(&parser, out);
    add_benchmarks(&parser, out);
}
