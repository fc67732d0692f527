#include "os/memlock.h"

#include "os/page_sizes.h"
#include "os/smaps.h"
#include "os/vm.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The fixed inode number of the initial user namespace. */
#define INITIAL_NAMESPACE_INODE 0xEFFFFFFDU

/* Linker symbols for the start and the end of the shim. */
extern __attribute__((visibility("hidden"))) char __ehdr_start[], _end[];

static atomic_bool future_locked, future_on_fault;

void pf_os_set_future_locked(bool locked, bool on_fault)
{
    future_on_fault = on_fault;
    future_locked = locked;
}

void pf_memlock_after_fork_in_child(void)
{
    pf_os_set_future_locked(false, false);
}

bool pf_os_future_is_locked(void)
{
    return future_locked;
}

bool pf_os_future_is_populated(void)
{
    return future_locked && !future_on_fault;
}

/* CAP_IPC_LOCK lifts the limit only in the initial user namespace. */
static bool may_exceed_limit(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct data[2] = {0};
    struct stat space;
    return syscall(SYS_capget, &header, data) == 0 && (data[0].effective >> CAP_IPC_LOCK & 1) &&
           (stat("/proc/self/ns/user", &space) != 0 || space.st_ino == INITIAL_NAMESPACE_INODE);
}

size_t pf_os_lock_limit(void)
{
    int saved = errno;
    struct rlimit limit;
    size_t bytes = may_exceed_limit() || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ? SIZE_MAX : limit.rlim_cur;
    errno = saved;
    return bytes;
}

struct locking {
    pf_use_finder *next_in_use;
    bool is_trial;
    int flags;
    size_t bytes;
};

static void lock_range(struct locking *locking, char *start, char *end)
{
    size_t page = pf_os_base_page_size();
    for (char *until = end; start < end && locking->next_in_use(&start, &until); start = until, until = end) {
        start = (char *)pf_align_down((uintptr_t)start, page);
        until = (char *)pf_align_up((uintptr_t)until, page);
        locking->bytes += (size_t)(until - start);
        /* Errors are ignored, as mlockall ignores them. */
        if (!locking->is_trial)
            syscall(SYS_mlock2, start, until - start, locking->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    }
}

/* The kernel may have merged one of our tables, or the shim's data, with an adjacent mapping of the
 * program's. */
static bool lock_mapping(const struct pf_mapping *mapping, void *locking)
{
    char *start = (char *)mapping->start, *end = (char *)mapping->end;
    char *own_end = (char *)pf_align_up((uintptr_t)_end, pf_os_base_page_size());
    if (pf_vm_is_table(start) || mapping->start >> 63)
        return true;
    lock_range(locking, start, (char *)pf_min((uintptr_t)end, (uintptr_t)__ehdr_start));
    lock_range(locking, (char *)pf_max((uintptr_t)start, (uintptr_t)own_end), end);
    return true;
}

int pf_os_lock_programs_memory(int flags, size_t limit, pf_use_finder *next_in_use)
{
    int saved = errno;
    struct locking locking = {next_in_use, true, flags, 0};
    if (pf_os_each_mapping(lock_mapping, &locking) != 0)
        return (int)syscall(SYS_mlockall, flags);
    if (locking.bytes > limit) {
        errno = ENOMEM;
        return -1;
    }
    if (!(flags & MCL_FUTURE) && future_locked)
        syscall(SYS_munlockall);
    locking.is_trial = false;
    pf_os_each_mapping(lock_mapping, &locking);
    errno = saved;
    return flags & MCL_FUTURE ? (int)syscall(SYS_mlockall, flags & ~MCL_CURRENT) : 0;
}
