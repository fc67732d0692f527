#include "os/process.h"

#include "os/clone.h"
#include "os/dynamic.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int pf_os_own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

/* It opens no file, because the program may rely on getting the lowest free descriptor. A main thread that
 * has called pthread_exit stays listed as a zombie; /proc/self/exe then no longer resolves. */
unsigned pf_os_live_threads(void)
{
    struct stat tasks;
    char first;
    if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) != 0 || tasks.st_nlink < 3)
        return 0;
    bool main_has_left =
        syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
    return (unsigned)tasks.st_nlink - 2 - main_has_left;
}

static bool add_resident(const char *line, void *context)
{
    if (strncmp(line, "VmRSS:", 6) == 0 || strncmp(line, "HugetlbPages:", 13) == 0)
        *(size_t *)context += strtoul(strchr(line, ':') + 1, NULL, 10) * PF_KIB;
    return true;
}

size_t pf_os_resident_bytes(void)
{
    size_t bytes = 0;
    pf_os_each_line("/proc/thread-self/status", add_resident, &bytes);
    return bytes;
}

bool pf_os_commit_is_strict(void)
{
    enum { UNREAD = -1, NEVER_OVERCOMMIT = 2 };
    static atomic_int known = UNREAD;
    if (known == UNREAD) {
        uint64_t mode = 0;
        pf_os_read_number(&mode, "/proc/sys/vm/overcommit_memory");
        known = mode == NEVER_OVERCOMMIT;
    }
    return known;
}

static size_t commit_limit(void)
{
    char value[32];
    size_t limit = 0;
    bool strict = pf_os_commit_is_strict() &&
                  pf_os_read_field("/proc/meminfo", "CommitLimit", value, sizeof value) == 0 &&
                  pf_parse_size(pf_slice_of(value), &limit) == 0;
    return strict ? limit : SIZE_MAX;
}

size_t pf_os_address_limit(void)
{
    static atomic_size_t limit;
    static atomic_uint_least64_t valid_until_ms;
    if (pf_os_now_ms() >= valid_until_ms && !(valid_until_ms && pf_os_is_filtered())) {
        struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
        getrlimit(RLIMIT_AS, &space);
        getrlimit(RLIMIT_DATA, &data);
        limit = pf_min(pf_min(space.rlim_cur, data.rlim_cur), commit_limit());
        valid_until_ms = pf_os_now_ms() + 1000;
    }
    return limit;
}

/* An interposer (libfaketime, say) may fake the time, or need per-thread state that the worker lacks. */
static int (*read_clock)(clockid_t, struct timespec *) = clock_gettime;

void pf_os_use_real_clock(void)
{
    struct pf_module libc;
    void *own = pf_module_at(gnu_get_libc_version, &libc) ? pf_module_symbol(&libc, "clock_gettime") : NULL;
    if (own)
        read_clock = own;
}

static uint64_t ns_of(clockid_t clock)
{
    struct timespec now = {0};
    read_clock(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t pf_os_now_ms(void)
{
    return ns_of(CLOCK_MONOTONIC_COARSE) / 1000000;
}

uint64_t pf_os_now_ns(void)
{
    return ns_of(CLOCK_MONOTONIC);
}

uint64_t pf_os_thread_cpu_ns(void)
{
    return ns_of(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t pf_os_process_cpu_ns(void)
{
    return ns_of(CLOCK_PROCESS_CPUTIME_ID);
}

static atomic_bool fence_fails;

bool pf_os_may_fence_threads(void)
{
    return !fence_fails && !pf_clone_is_forbidden();
}

bool pf_os_fence_threads(void)
{
    bool done = syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0 ||
                (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
                 syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0);
    fence_fails = !done;
    return done;
}

void pf_os_yield(unsigned turn)
{
    if (turn < 16)
        sched_yield();
    else
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000}, NULL);
}

static atomic_bool is_filtered;

void pf_os_set_filtered(void)
{
    is_filtered = true;
}

bool pf_os_is_filtered(void)
{
    return is_filtered;
}
