/* pagefit watch: shows a running job. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/watch/observe.h"
#include "cli/watch/show.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

struct options {
    bool once, json;
    double interval;
};

const struct pf_syntax pf_watch_syntax = {
    .name = "watch",
    .summary = "show a running job's pages, threads, faults and TLB misses",
    .usage = "[options] PID",
    .description = "Shows a process of yours as the kernel sees it, whether or not it runs under pagefit. Of "
                   "a script, it shows the busiest descendant and lists the others. In a terminal it "
                   "refreshes until the process ends; elsewhere it looks once, unless --interval is given.",
    .flags =
        {
            {"once", NULL, "look once, and end", PF_STORE(struct options, once)},
            {"json", NULL, "print one line of JSON; with --interval, one for each look",
             PF_STORE(struct options, json)},
            {"interval", "TIME", "the length of a look [2s; 0.5s for a single one]",
             PF_STORE(struct options, interval)},
        },
};

static int pid_among(char **operands)
{
    uint64_t pid = 0;
    if (!operands[0] || operands[1])
        pf_die("name one process to watch: pagefit watch PID");
    if (pf_parse_uint(pf_slice_of(operands[0]), &pid) != 0 || !pid || pid > INT_MAX)
        pf_die("'%s' is no process id. To find one: pgrep -u \"$USER\" NAME", operands[0]);
    return (int)pid;
}

/* Returns the number of threads that there is room for. */
static size_t clear_screen(const struct pf_observation *seen)
{
    enum { OTHER_LINES = 12, LEAST_THREADS = 4, MOST_PROCESSES = 10 };
    struct winsize size = {.ws_row = 24};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    fputs("\033[H\033[J", stdout);
    fflush(stdout);
    return pf_max(size.ws_row - pf_min(size.ws_row, OTHER_LINES + pf_min(seen->table.count, MOST_PROCESSES)),
                  LEAST_THREADS);
}

int pf_command_watch(int argc, char **argv)
{
    (void)argc;
    static struct pf_observation seen;
    struct options options = {0};
    int pid = pid_among(pf_flags_parse(&pf_watch_syntax, argv, &options, NULL).operands);
    bool refreshes = !options.once && !options.json && isatty(STDOUT_FILENO);
    bool repeats = refreshes || (!options.once && options.interval > 0);
    uint64_t ms = options.interval > 0 ? (uint64_t)(options.interval * 1000) : repeats ? 2000 : 500;
    /* Each thread takes a few counters. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});

    for (bool is_first = true; is_first || repeats; is_first = false) {
        int error = pf_observe(pid, is_first && refreshes ? pf_min(ms, 300) : ms, &seen);
        if (error == -ESRCH && !is_first)
            break;
        if (error)
            pf_die(error == -ESRCH
                       ? "there is no process %d on this machine"
                       : "process %d is not yours, or keeps its memory secret, so it cannot be watched",
                   pid);
        if (options.json)
            pf_observation_print_json(&seen);
        else
            error = pf_observation_print(&seen, refreshes ? clear_screen(&seen) : SIZE_MAX);
        if (error == -EPIPE)
            break;
        if (error || fflush(stdout) != 0)
            pf_die("cannot write the output: %s", strerror(error ? -error : errno));
    }
    return EXIT_SUCCESS;
}
