#include "os/task_stat.h"

#include "base/text.h"
#include "os/file.h"
#include "os/worker.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* As proc(5) numbers them. */
enum { STATE = 3, PARENT, MINOR = 10, MAJOR = 12, USER = 14, SYSTEM, THREADS = 20, START = 22, CPU = 39 };

/* The name may hold blanks and brackets. */
int pf_os_task_stat(int pid, int tid, struct pf_task_stat *out)
{
    char line[1024] = "";
    int saved = errno;
    int length = tid ? pf_os_read(line, sizeof line, "/proc/%d/task/%d/stat", pid, tid)
                     : pf_os_read(line, sizeof line, "/proc/%d/stat", pid);
    errno = saved;
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    *out = (struct pf_task_stat){0};
    if (!open || !close || close < open || !close[1])
        return length < 0 ? length : -EINVAL;
    uint64_t fields[CPU + 1] = {0}, tick_ms = 1000 / (uint64_t)sysconf(_SC_CLK_TCK);
    struct pf_slice rest = pf_slice_of(close + 2), item;
    for (int at = STATE; at <= CPU && pf_slice_split(&rest, " ", &item); at++)
        pf_parse_uint(item, &fields[at]);
    *out = (struct pf_task_stat){.state = close[2],
                                 .parent = (int)fields[PARENT],
                                 .last_cpu = (int)fields[CPU],
                                 .user_ms = fields[USER] * tick_ms,
                                 .system_ms = fields[SYSTEM] * tick_ms,
                                 .faults = fields[MINOR] + fields[MAJOR],
                                 .started_ms = fields[START] * tick_ms};
    /* A main thread that has called pthread_exit is a zombie, but its process is not. */
    if (!tid && out->state == 'Z' && fields[THREADS] > 1)
        out->state = 'S';
    pf_format(out->name, sizeof out->name, "%.*s", (int)(close - open - 1), open + 1);
    return 0;
}

size_t pf_os_peak_bytes(int tid)
{
    char path[32] = "/proc/thread-self/status", peak[32];
    size_t bytes = 0;
    if (tid)
        pf_format(path, sizeof path, "/proc/%d/status", tid);
    if (pf_os_read_field(path, "VmHWM", peak, sizeof peak) == 0)
        pf_parse_size(pf_slice_of(peak), &bytes);
    return bytes;
}

bool pf_os_process_lives(int pid)
{
    struct pf_task_stat stat;
    return pf_os_task_stat(pid, 0, &stat) == 0 && stat.state != 'Z' && stat.state != 'X';
}

int pf_program_pid(void)
{
    return pf_in_worker_process() ? getppid() : getpid();
}

static uint64_t ms_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_usec / 1000;
}

int pf_program_stat(struct pf_task_stat *out)
{
    if (pf_in_worker_process())
        return pf_os_task_stat(getppid(), 0, out);
    struct rusage usage = {0};
    int error = getrusage(RUSAGE_SELF, &usage) == 0 ? 0 : -errno;
    *out = (struct pf_task_stat){.user_ms = ms_of(usage.ru_utime),
                                 .system_ms = ms_of(usage.ru_stime),
                                 .faults = (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt};
    return error;
}

uint64_t pf_program_faults(void)
{
    struct pf_task_stat stat;
    return pf_program_stat(&stat) == 0 ? stat.faults : 0;
}
