#include "nodes.h"

#include "support/kernel_view.h"

#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static FILE *open_cpu_list(int node)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/node/node%d/cpulist", node);
    return fopen(path, "r");
}

int node_count(void)
{
    int count = 0;
    for (FILE *list; (list = open_cpu_list(count)); count++)
        fclose(list);
    return count;
}

void run_on_node(int node)
{
    FILE *list = open_cpu_list(node);
    int first = 0, last = 0;
    REQUIRE(list && fscanf(list, "%d-%d", &first, &last) >= 1);
    fclose(list);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    do
        CPU_SET(first, &cpus);
    while (++first <= last);
    REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

int node_of(const void *address)
{
    int status = -1;
    REQUIRE(syscall(SYS_move_pages, 0L, 1L, &address, NULL, &status, 0L) == 0);
    return status < 0 ? -1 : status;
}

/* An odd number of base pages apart, or interleaving would show the same node at each. */
size_t percent_on(const void *start, size_t size, int node)
{
    size_t step = (size_t)sysconf(_SC_PAGESIZE), there = 0, all = 0;
    step *= 65536 / step | 1;
    for (size_t at = 0; at < size; at += step, all++)
        there += node_of((const char *)start + at) == node;
    return all ? 100 * there / all : 0;
}

int current_node(void)
{
    unsigned node = 0;
    REQUIRE(syscall(SYS_getcpu, NULL, &node, NULL) == 0);
    return (int)node;
}

bool is_sampled(void)
{
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    for (char line[512]; !found && fgets(line, sizeof line, maps);)
        found = strstr(line, "[perf_event]");
    fclose(maps);
    return found;
}
