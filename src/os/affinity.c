#include "os/affinity.h"

#include "os/file.h"
#include "os/task_stat.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int affinity_call(long number, int tid, const struct pf_cpuset *mask)
{
    int saved = errno;
    int error = syscall(number, tid, sizeof *mask, mask) < 0 ? -errno : 0;
    errno = saved;
    return error;
}

int pf_os_get_affinity(int tid, struct pf_cpuset *out)
{
    *out = (struct pf_cpuset){0};
    return affinity_call(SYS_sched_getaffinity, tid, out);
}

int pf_os_set_affinity(int tid, const struct pf_cpuset *mask)
{
    return affinity_call(SYS_sched_setaffinity, tid, mask);
}

int pf_os_last_cpu(int tid)
{
    struct pf_task_stat stat;
    return pf_os_task_stat(pf_program_pid(), tid, &stat) == 0 ? stat.last_cpu : -1;
}

int64_t pf_os_thread_faults(int tid)
{
    struct pf_task_stat stat;
    return pf_os_task_stat(pf_program_pid(), tid, &stat) == 0 ? (int64_t)stat.faults : -1;
}

int pf_os_run_queue_time(int tid, struct pf_run_queue_time *out)
{
    char line[80];
    int saved = errno, length = pf_os_read(line, sizeof line, "/proc/%d/schedstat", tid);
    errno = saved;
    struct pf_slice rest = pf_slice_of(line), ran, waited;
    if (length < 0 || !pf_slice_split(&rest, " ", &ran) || !pf_slice_split(&rest, " ", &waited))
        return length < 0 ? length : -EINVAL;
    int error = pf_parse_uint(waited, &out->waited_ns);
    return error ? error : pf_parse_uint(rest, &out->turns);
}

int pf_os_parent(int pid)
{
    struct pf_task_stat stat;
    return pf_os_task_stat(pid, 0, &stat) == 0 ? stat.parent : -1;
}

static bool find_node_link(const char *entry, void *node)
{
    uint64_t number = 0;
    if (strncmp(entry, "node", 4) != 0 || pf_parse_uint(pf_slice_of(entry + 4), &number) != 0)
        return true;
    *(int *)node = (int)number;
    return false;
}

/* A kernel without NUMA shows no nodes, and has only node 0. */
static int node_of_cpu(int cpu)
{
    char folder[64];
    int node = 0, saved = errno;
    pf_format(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d", cpu);
    pf_os_each_entry(folder, find_node_link, &node);
    errno = saved;
    return node;
}

int pf_os_node_of(const struct pf_cpuset *cpus)
{
    int node = -1;
    for (int cpu = pf_cpuset_next(cpus, -1); cpu >= 0; cpu = pf_cpuset_next(cpus, cpu)) {
        int found = node_of_cpu(cpu);
        if (node >= 0 && found != node)
            return -1;
        node = found;
    }
    return node;
}
