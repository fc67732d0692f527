#include "config/options.h"

#include "base/spelling.h"
#include "config/values.h"

#include <string.h>

const struct pf_option pf_options[PF_OPTION_COUNT] = {
    [PF_OPTION_PAGES] =
        {
            .name = "pages",
            .argument = "SIZE",
            .initial = "auto",
            .summary = "auto, base, a size such as 2M, or by region: heap=1G,text=2M",
            .details =
                "The page size. `auto` takes the usual large page of the machine, and `base` gives true "
                "small "
                "pages. A size is one that the kernel offers, such as `64K`, `2M`, `16M` or `1G`. A size "
                "that "
                "only other common machines have is accepted too, so that one script serves them all. When a "
                "size cannot be had, pagefit takes the next best and says so. `REGION=SIZE` sets one region "
                "and "
                "switches it on, as in `heap=1G,text=2M` or `2M,heap=1G`.",
            .type = &pf_pages_type,
        },
    [PF_OPTION_SOURCE] =
        {
            .name = "source",
            .argument = "SOURCE",
            .initial = "auto",
            .summary = "auto, thp or hugetlb, or by region: heap=hugetlb",
            .details =
                "Where large pages come from: `thp` (transparent huge pages) or `hugetlb` (the pool). `auto` "
                "takes THP where it gives the size, and otherwise the pool. `REGION=SOURCE` sets one region "
                "and "
                "switches it on.",
            .type = &pf_source_type,
        },
    [PF_OPTION_REGIONS] =
        {
            .name = "regions",
            .argument = "LIST",
            .initial = "heap,bss",
            .summary = "any of heap,bss,data,text,stack,mmap,shm; or all, or none",
            .details =
                "What goes on large pages: any list of `heap`, `bss`, `data`, `text`, `stack`, `mmap` (the "
                "program's own large anonymous mappings) and `shm` (System V shared memory), or `all`, or "
                "`none`. Without this option, stacks and mappings get large pages too, where they are "
                "filled.",
            .type = &pf_regions_type,
        },
    [PF_OPTION_RESERVE] =
        {
            .name = "reserve",
            .argument = "SIZE",
            .initial = "none",
            .summary = "reserve this much of the hugetlb pool for the heap at start-up",
            .details =
                "Reserves this much of the hugetlb pool for the heap at start-up, so that the job learns of "
                "a "
                "shortage at once. Placement still follows first touch. If the heap's source is `auto`, it "
                "becomes `hugetlb`.",
            .type = &pf_reserve_type,
        },
    [PF_OPTION_MOUNT] =
        {
            .name = "mount",
            .argument = "FOLDER",
            .initial = "none",
            .summary = "take hugetlb pages from this hugetlbfs mount; auto finds one",
            .details = "Takes hugetlb pages from files on this hugetlbfs mount. `auto` finds a mount of the "
                       "right page "
                       "size, and `none` uses anonymous pages, which need no mount. With a mount, a source "
                       "of `auto` "
                       "becomes `hugetlb` for every region but the stacks.",
            .type = &pf_mount_type,
        },
    [PF_OPTION_KEEP_HEAP] =
        {
            .name = "keep-heap",
            .initial = "no",
            .summary = "keep freed heap pages rather than return them to the kernel",
            .details = "Keeps freed heap pages for reuse, and never puts other pages in their place, as RDMA "
                       "needs. They go back to the kernel only when the program calls `malloc_trim`.",
            .type = &pf_keep_heap_type,
        },
    [PF_OPTION_BIND] =
        {
            .name = "bind",
            .argument = "POLICY",
            .initial = "auto",
            .summary = "auto, none, spread, close, cores, 0,2,4-6 or start=0:stride=2",
            .details =
                "Where OpenMP threads are pinned. `auto` binds only when that cannot hurt, and `none` never. "
                "`spread` keeps threads as far apart as it can, `close` keeps them together, and `cores` "
                "uses "
                "every core before any SMT sibling. A CPU list such as `0,2,4-6` gives the CPU of each "
                "thread in "
                "turn. `start=S:stride=K` puts thread i on CPU S+iK.",
            .type = &pf_bind_type,
        },
    [PF_OPTION_BIND_PTHREADS] =
        {
            .name = "bind-pthreads",
            .initial = "no",
            .summary = "pin plain threads too, in the order of their creation",
            .details = "Pins the threads of a plain pthread program, in the order of their creation. Without "
                       "it, only "
                       "OpenMP threads are pinned.",
            .type = &pf_bind_pthreads_type,
        },
    [PF_OPTION_PLACE] =
        {
            .name = "place",
            .argument = "POLICY",
            .initial = "first-touch",
            .summary = "the node of a new page: first-touch, interleave, random, node:N",
            .details =
                "The NUMA node of a new page of the heap or `.bss`. `first-touch` is the node of the thread "
                "that first uses it. `interleave` takes the job's nodes in turn, and `random` by chance. "
                "`node:N` takes node N, and the nearest other once that is full.",
            .type = &pf_place_type,
        },
    [PF_OPTION_MIGRATE] =
        {
            .name = "migrate",
            .argument = "MODE",
            .initial = "off",
            .summary = "on moves pages to the nodes of the threads that use them",
            .details =
                "`on` samples which threads use which pages, and moves each page to its users' NUMA node. "
                "It switches itself off once placement is stable. On one node it does nothing.",
            .type = &pf_migrate_type,
        },
    [PF_OPTION_MIGRATE_WITH] =
        {
            .name = "migrate-with",
            .argument = "LIST",
            .initial = "default",
            .summary = "tune the migration, as in period=1s,bounces=2,thread=master",
            .details =
                "Tunes `--migrate on` with a list of `KEY=VALUE`. The first value of each is its default. "
                "`policy`: `predictive` or `competitive`. `threshold`: `2`, or any ratio from 1. "
                "`bounces`: `3`, or 1 to 255. `trigger`: `auto`, `iterative` or `periodic`. "
                "`period`: `250ms`, or 10ms to 3600s. `pages`: `all`, or how many a round looks at. "
                "`scan`: `sequential`, `strided` or `random`. `thread`: `manager` or `master`. "
                "Keys that are not named keep what weaker sources set, and `default` resets them all.",
            .type = &pf_migrate_with_type,
        },
    [PF_OPTION_COUNTERS] =
        {
            .name = "counters",
            .argument = "MODE",
            .initial = "count",
            .summary = "count TLB misses and page faults, sample where they are, or off",
            .details =
                "`count` counts TLB misses and page faults through PAPI. `sample` does too, and also names "
                "the functions and arrays that miss most. `off` does neither. Without "
                "`pagefit run`, the default is `off`.",
            .type = &pf_counters_type,
        },
    [PF_OPTION_EVENTS] =
        {
            .name = "events",
            .argument = "LIST",
            .initial = "none",
            .summary = "count these PAPI events too, such as PAPI_L2_DCM,PAPI_BR_MSP",
            .details =
                "Counts up to eight further events in each thread, unless the counters are off. A name is a "
                "PAPI preset such as `PAPI_L2_DCM`, or a native event of the CPU such as "
                "`perf::MAJOR-FAULTS`; "
                "`papi_avail` and `papi_native_avail` list them.",
            .type = &pf_events_type,
        },
    [PF_OPTION_REPORT] =
        {
            .name = "report",
            .argument = "FILE",
            .initial = "none",
            .summary = "write a JSON report; %p is the pid, %r the rank, %h the host, %j the job",
            .details = "Writes the report to this file as JSON. `%p` stands for the process id, `%r` for the "
                       "MPI rank, "
                       "`%h` for the host, `%j` for the batch job's id and `%%` for a percent sign. A "
                       "relative path starts from the "
                       "folder in which "
                       "the job starts. `-` is standard output, and `none` writes no file.",
            .type = &pf_report_type,
        },
    [PF_OPTION_PROFILE] =
        {
            .name = "profile",
            .argument = "WHOSE",
            .initial = "auto",
            .summary = "the saved profile to use: auto, none, or that of another program",
            .details =
                "Which saved profile is used. `auto` takes each program's own, and `none` takes none. The "
                "path of a program gives its profile to every process of the job.",
            .type = &pf_profile_type,
        },
    [PF_OPTION_EXCLUDE] =
        {
            .name = "exclude",
            .argument = "LIST",
            .initial = "none",
            .summary = "leave these programs alone: names or patterns, as in ssh,python*",
            .details =
                "Programs that pagefit leaves alone, with commas or blanks between. Each is a name or a "
                "shell pattern, such as `python*`. One with a `/` must match the whole path, as in "
                "`/opt/vendor/*`. A script is matched by its own name and by its interpreter's. The "
                "programs that an excluded one starts are judged afresh. The lists of all sources add "
                "up, and `none` drops what came before it.",
            .type = &pf_exclude_type,
        },
    [PF_OPTION_DISABLE] =
        {
            .name = "disable",
            .initial = "no",
            .summary = "do nothing at all",
            .details = "pagefit does nothing and says nothing, whatever else is set. `pagefit run` only "
                       "executes the program.",
            .type = &pf_disable_type,
        },
    [PF_OPTION_STRICT] =
        {
            .name = "strict",
            .initial = "no",
            .summary = "fail with status 125 rather than fall back",
            .details = "Ends the job with status 125 where pagefit would otherwise fall back.",
            .type = &pf_strict_type,
        },
    [PF_OPTION_QUIET] =
        {
            .name = "quiet",
            .letter = 'q',
            .initial = "no",
            .summary = "print no summary and no warnings",
            .details = "Prints no summary and no warnings. Errors are still printed.",
            .type = &pf_quiet_type,
        },
    [PF_OPTION_VERBOSE] =
        {
            .name = "verbose",
            .letter = 'v',
            .initial = "no",
            .summary = "say what pagefit does as it goes",
            .details = "Says what pagefit does as it goes. It undoes `--quiet`, and `--quiet` undoes it.",
            .type = &pf_verbose_type,
        },
};

const struct pf_option *pf_option_find(struct pf_slice name)
{
    for (size_t i = 0; i < PF_OPTION_COUNT; i++)
        if (pf_same_name(name, pf_options[i].name))
            return &pf_options[i];
    return NULL;
}

const struct pf_option *pf_option_guess(struct pf_slice name)
{
    struct pf_guess guess = {.typed = name};
    for (size_t i = 0; i < PF_OPTION_COUNT; i++)
        pf_guess_consider(&guess, pf_options[i].name);
    return pf_option_find(pf_slice_of(guess.best));
}

struct pf_word pf_option_variable(const struct pf_option *option)
{
    struct pf_word word;
    pf_format(word.text, sizeof word.text, PF_VARIABLE_PREFIX "%s", option->name);
    for (char *c = word.text + strlen(PF_VARIABLE_PREFIX); *c; c++)
        *c = (char)(*c == '-' ? '_' : *c - 'a' + 'A');
    return word;
}

bool pf_option_is_partial(const struct pf_option *option, struct pf_slice value)
{
    if (!option->type->by_region)
        return option->type->accumulates;
    for (struct pf_slice item; pf_slice_split(&value, ",", &item);)
        if (item.length && !memchr(item.data, '=', item.length))
            return false;
    return true;
}
