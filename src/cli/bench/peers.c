#include "cli/bench/peers.h"

#include "base/parse.h"
#include "base/text.h"
#include "cli/bench/pool.h"
#include "cli/bench/trial.h"
#include "os/hugetlbfs.h"
#include "os/packages.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Never give memory back, and grow the heap in large steps. */
#define GLIBC_KEEPS                                                                                          \
    ":glibc.malloc.trim_threshold=0x7fffffff00:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_max=0"

/* The first is the name of the second up to version 2.0. */
#define MIMALLOC_BEST                                                                                        \
    "MIMALLOC_LARGE_OS_PAGES=1 MIMALLOC_ALLOW_LARGE_OS_PAGES=1 MIMALLOC_EAGER_COMMIT_DELAY=0"

static const struct peer {
    const char *name;
    const char *library; /* NULL for glibc itself */
    const char *variables;
    const char *mount_variable; /* takes a hugetlbfs folder */
    bool uses_pool;
    bool keeps_malloc;     /* it hooks glibc's */
    bool in_conda;         /* the library is looked for in $CONDA_PREFIX/lib */
    const char *package;   /* Debian's, or the command that fetches conda's */
    const char *why_small; /* a known cause of getting no large pages */
} peers[] = {
    {.name = "glibc-thp", .variables = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1" GLIBC_KEEPS},
    {.name = "glibc-hugetlb",
     .variables = "GLIBC_TUNABLES=glibc.malloc.hugetlb=2" GLIBC_KEEPS,
     .uses_pool = true},
    {.name = "mimalloc",
     .library = "libmimalloc.so.2",
     .variables = MIMALLOC_BEST,
     .uses_pool = true,
     .package = "libmimalloc2.0"},
    {.name = "mimalloc-conda",
     .library = "libmimalloc.so",
     .variables = MIMALLOC_BEST,
     .uses_pool = true,
     .in_conda = true,
     .package = "micromamba create -p DIR -c conda-forge mimalloc"},
    {.name = "jemalloc",
     .library = "libjemalloc.so.2",
     .variables = "MALLOC_CONF=thp:always,metadata_thp:always",
     .package = "libjemalloc2"},
    {.name = "tcmalloc",
     .library = "libtcmalloc_minimal.so.4",
     .variables = "",
     .mount_variable = "TCMALLOC_MEMFS_MALLOC_PATH",
     .uses_pool = true,
     .package = "libtcmalloc-minimal4"},
    {.name = "libhugetlbfs",
     .library = PF_HUGETLBFS_LIBRARY,
     .variables = "HUGETLB_MORECORE=yes HUGETLB_ELFMAP=RW HUGETLB_FORCE_ELFMAP=yes",
     .mount_variable = "HUGETLB_PATH",
     .uses_pool = true,
     .keeps_malloc = true,
     .package = "libhugetlbfs-dev",
     .why_small = "Its heap needs a hook that glibc 2.34 removed, and its static data a relinked program"},
};
_Static_assert(PF_COUNT(peers) <= PF_BENCH_MAX_PEERS, "a choice has room for every peer");

static size_t find_peer(const char *flag, struct pf_slice name)
{
    char names[200];
    struct pf_text text = PF_TEXT(names);
    for (size_t i = 0; i < PF_COUNT(peers); i++) {
        if (pf_slice_is(name, peers[i].name))
            return i;
        pf_text_add(&text, "%s%s", i ? ", " : "", peers[i].name);
    }
    pf_die("--%s: '%.*s' is no peer. They are %s", flag, PF_SLICE_ARGS(name), names);
}

void pf_peers_choose(struct pf_peer_choice *choice, const char *list)
{
    choice->some = true;
    struct pf_slice rest = pf_slice_of(list), name;
    while (pf_slice_split(&rest, ",", &name))
        choice->wanted[find_peer("only-peers", name)] = true;
}

void pf_peers_give_library(struct pf_peer_choice *choice, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1] || strpbrk(equals, ": "))
        pf_die("--peer-lib '%s': give PEER=FILE, with no blank or colon in the path", assignment);
    size_t peer = find_peer("peer-lib", (struct pf_slice){assignment, (size_t)(equals - assignment)});
    if (!peers[peer].library)
        pf_die("--peer-lib: %s is the system's glibc, and takes no library", peers[peer].name);
    choice->libraries[peer] = equals + 1;
}

static void set_variables(struct pf_bench_column *column, const char *variables)
{
    struct pf_slice rest = pf_slice_of(variables), item;
    while (pf_slice_split(&rest, " ", &item) && item.length) {
        char name[256];
        pf_format(name, sizeof name, "%.*s", PF_SLICE_ARGS(item));
        char *equals = name + strcspn(name, "=");
        *equals = '\0';
        pf_column_set(column, name, equals + 1);
    }
}

/* A binding that the user asked for applies to every column as it is. */
static void pin_threads(struct pf_bench_column *column)
{
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY") &&
        !getenv("KMP_AFFINITY"))
        set_variables(column, "OMP_PROC_BIND=spread OMP_PLACES=threads");
}

/* Runs a tiny benchmark in the column, and sets its `allocator`. Returns why it failed, or NULL. */
static const char *try_column(struct pf_runner *runner, struct pf_bench_column *column)
{
    static const char label[] = "\nallocator ";
    char program[PATH_MAX];
    pf_benchmark_file("alloc-small", program);
    struct pf_bench_output output;
    struct pf_process process =
        pf_bench_launch(runner, column, (char *[]){program, "--quick", NULL}, &output);
    pf_debug("a trial run of %s: %s%s", column->name, output.err, output.out);
    /* The dynamic linker only warns of this, and runs the program plain. */
    if (strstr(output.err, "cannot be preloaded"))
        return "cannot be loaded";
    const char *line = strstr(output.out, label);
    if (process.status != 0 || !line)
        return "fails in a trial run, which --verbose shows";
    line += strlen(label);
    pf_format(column->allocator, sizeof column->allocator, "%.*s", (int)strcspn(line, "\n"), line);
    return NULL;
}

static bool calls_malloc_of(const struct pf_bench_column *column, const char *library)
{
    return strcmp(pf_base_name(column->allocator), pf_base_name(library)) == 0;
}

/* Returns what keeps `library` from being the column's allocator, or NULL. */
static const char *load(struct pf_runner *runner, const struct peer *peer, const char *library,
                        struct pf_bench_column *column)
{
    pf_column_set(column, "LD_PRELOAD", library);
    const char *fault = try_column(runner, column);
    if (fault || peer->keeps_malloc || calls_malloc_of(column, library))
        return fault;
    /* conda-forge builds mimalloc with only its own names. */
    if (strncmp(peer->name, "mimalloc", strlen("mimalloc")) == 0) {
        char adapter[PATH_MAX], both[2 * PATH_MAX];
        pf_benchmark_file("../libmimalloc-adapter.so", adapter);
        pf_format(both, sizeof both, "%s:%s", adapter, library);
        pf_column_set(column, "LD_PRELOAD", both);
        if (!try_column(runner, column) && calls_malloc_of(column, adapter))
            return NULL;
    }
    return "loads, but does not replace malloc";
}

/* Fills in the column and returns true, or notes why the peer is left out. */
static bool set_up(const struct peer *peer, const char *library, struct pf_bench_column *column,
                   struct pf_bench_results *results)
{
    set_variables(column, peer->variables);
    pin_threads(column);
    if (!peer->library) {
        bool works = strverscmp(gnu_get_libc_version(), "2.35") >= 0 && !try_column(&results->runner, column);
        if (!works)
            pf_bench_note(results, peer->name, "%s is left out: it needs glibc 2.35 or later, and this is %s",
                          peer->name, gnu_get_libc_version());
        return works;
    }
    char in_conda[PATH_MAX];
    if (!library && peer->in_conda && getenv("CONDA_PREFIX")) {
        pf_format(in_conda, sizeof in_conda, "%s/lib/%s", getenv("CONDA_PREFIX"), peer->library);
        library = in_conda;
    } else if (!library && !peer->in_conda) {
        library = peer->library;
    }
    const char *fault = library ? load(&results->runner, peer, library, column) : "was not named";
    if (fault)
        pf_bench_note(results, peer->name, "%s is left out: %s %s. To get it: %s, %s --peer-lib %s=%s%s",
                      peer->name, library ? library : "its library", fault,
                      peer->in_conda ? peer->package : pf_os_install_command(peer->package).text,
                      peer->in_conda ? "and give" : "or give", peer->name,
                      peer->in_conda ? "DIR/lib/" : "FILE", peer->in_conda ? peer->library : "");
    return !fault;
}

static const struct peer *peer_of(const struct pf_bench_column *column)
{
    return column->kind == PF_COLUMN_PEER ? &peers[find_peer("peers", pf_slice_of(column->name))] : NULL;
}

static void give_mount(struct pf_bench_plan *plan, struct pf_bench_results *results)
{
    for (size_t i = 0; i < plan->column_count; i++) {
        const struct peer *peer = peer_of(&plan->columns[i]);
        if (!peer || !peer->mount_variable)
            continue;
        const char *mount = pf_bench_pool_mount();
        if (mount)
            pf_column_set(&plan->columns[i], peer->mount_variable, mount);
        else
            pf_bench_note(
                results, "peer mount",
                "there is no hugetlbfs mount to write to, so tcmalloc and libhugetlbfs cannot use the "
                "pool. To make one: sudo mount -t hugetlbfs -o mode=1777 none /dev/hugepages");
    }
}

void pf_peers_add_columns(struct pf_bench_plan *plan, struct pf_bench_results *results)
{
    for (size_t i = 0; i < PF_COUNT(peers); i++)
        if ((!plan->peer_choice.some || plan->peer_choice.wanted[i]) &&
            !set_up(&peers[i], plan->peer_choice.libraries[i],
                    pf_bench_add_column(plan, PF_COLUMN_PEER, peers[i].name), results))
            plan->column_count--;
}

void pf_peers_borrow_pool(struct pf_bench_plan *plan, struct pf_bench_results *results)
{
    char users[200];
    struct pf_text pool_users = PF_TEXT(users);
    for (size_t i = 0; i < plan->column_count; i++) {
        const struct peer *peer = peer_of(&plan->columns[i]);
        if (peer && peer->uses_pool)
            pf_text_add(&pool_users, "%s%s", pool_users.length ? ", " : "", peer->name);
    }
    if (pool_users.length)
        pf_bench_pool_borrow(results, users);
    if (results->pool_bytes)
        give_mount(plan, results);
    /* Now as well as after the figures, since those take minutes. */
    for (size_t i = 0; i < results->note_count && plan->verbosity != PF_QUIET; i++)
        pf_error("%s", results->notes[i].message);
}

static bool got_large_pages(const struct pf_bench_results *results, size_t column)
{
    for (size_t benchmark = 0; benchmark < results->plan->benchmark_count; benchmark++)
        if (pf_bench_stats(&results->of[benchmark], column, PF_BENCH_KERNEL_SHARE).median != 0)
            return true;
    return false;
}

void pf_peers_note_small_pages(struct pf_bench_results *results)
{
    for (size_t column = 0; column < results->plan->column_count; column++) {
        const struct peer *peer = peer_of(&results->plan->columns[column]);
        if (peer && !got_large_pages(results, column))
            pf_bench_note(results, peer->name, "%s got no large pages in any benchmark%s%s", peer->name,
                          peer->why_small ? ". " : "", peer->why_small ? peer->why_small : "");
    }
}
