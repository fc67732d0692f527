/* Calls that change what the process is or may do. Some work only with one thread, and none may leave the
 * worker with rights that the program has given up. */
#include "affinity.h"
#include "allocator.h"
#include "next.h"
#include "os/clone.h"
#include "os/fatal_signals.h"
#include "os/process.h"
#include "os/worker.h"
#include "runtime/threads.h"
#include "without_worker.h"

#include <errno.h>
#include <grp.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct credentials {
    uid_t users[3];
    gid_t groups[3];
    long further_count;
    gid_t further[256];
};

/* Each step needs the rights that another gives or takes, so the users come both before and after. */
static void take_credentials(void *argument)
{
    const struct credentials *wanted = argument;
    syscall(SYS_setresuid, -1L, 0L, -1L);
    syscall(SYS_setgroups, wanted->further_count, wanted->further);
    syscall(SYS_setresgid, wanted->groups[0], wanted->groups[1], wanted->groups[2]);
    syscall(SYS_setresuid, wanted->users[0], wanted->users[1], wanted->users[2]);
}

/* glibc has its own threads repeat such a call. */
static void share_credentials(void)
{
    struct credentials own = {0};
    if (!pf_worker_tid())
        return;
    int saved = errno;
    getresuid(&own.users[0], &own.users[1], &own.users[2]);
    getresgid(&own.groups[0], &own.groups[1], &own.groups[2]);
    int count = getgroups(PF_COUNT(own.further), own.further);
    own.further_count = count > 0 ? count : 0;
    pf_worker_call(take_credentials, &own, pf_runtime_holds_locks());
    errno = saved;
}

#define UNPACK(...) __VA_ARGS__
#define RIGHTS(name, parameters, arguments, among_threads)                                                   \
    PF_EXPORT int name(UNPACK parameters)                                                                    \
    {                                                                                                        \
        return WITHOUT_WORKER(PF_NEXT(name)(UNPACK arguments), among_threads);                               \
    }
#define CREDENTIALS(...) RIGHTS(__VA_ARGS__, share_credentials())

CREDENTIALS(setuid, (uid_t id), (id))
CREDENTIALS(seteuid, (uid_t id), (id))
CREDENTIALS(setreuid, (uid_t real, uid_t effective), (real, effective))
CREDENTIALS(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
CREDENTIALS(setgid, (gid_t id), (id))
CREDENTIALS(setegid, (gid_t id), (id))
CREDENTIALS(setregid, (gid_t real, gid_t effective), (real, effective))
CREDENTIALS(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
CREDENTIALS(setgroups, (size_t count, const gid_t *groups), (count, groups))
CREDENTIALS(initgroups, (const char *user, gid_t group), (user, group))

/* These change the calling thread alone. */
#define OWN_RIGHTS(...) RIGHTS(__VA_ARGS__, (void)0)

int capset(void *header, const void *data);

OWN_RIGHTS(setfsuid, (uid_t id), (id))
OWN_RIGHTS(setfsgid, (gid_t id), (id))
OWN_RIGHTS(capset, (void *header, const void *data), (header, data))

static void before_joining(long kinds)
{
    if (kinds & CLONE_NEWPID)
        pf_runtime_confine();
}

PF_EXPORT int unshare(int kinds)
{
    before_joining(kinds);
    return WITHOUT_WORKER(PF_NEXT(unshare)(kinds), (void)0);
}

PF_EXPORT int setns(int fd, int kinds)
{
    before_joining(kinds ? kinds : CLONE_NEWPID);
    return WITHOUT_WORKER(PF_NEXT(setns)(fd, kinds), (void)0);
}

static void before_filter(void)
{
    if (pf_os_is_filtered() || !pf_runtime_knows_process())
        return;
    pf_allocator_leave_to_glibc("the program filters its system calls");
    pf_runtime_confine();
    pf_fatal_signals_release();
    pf_os_set_filtered();
}

/* Like libc, these take all the arguments that there can be, whatever they were given. */
#define TAKE_ARGUMENTS(array, last)                                                                          \
    do {                                                                                                     \
        va_list list;                                                                                        \
        va_start(list, last);                                                                                \
        for (size_t i = 0; i < PF_COUNT(array); i++)                                                         \
            (array)[i] = va_arg(list, long);                                                                 \
        va_end(list);                                                                                        \
    } while (0)

PF_EXPORT int prctl(int option, ...)
{
    long a[4];
    TAKE_ARGUMENTS(a, option);
    if (option == PR_SET_SECCOMP && (a[0] == SECCOMP_MODE_FILTER ? a[1] : a[0]))
        before_filter();
    if (option == PR_CAPBSET_DROP || option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECUREBITS)
        return WITHOUT_WORKER(PF_NEXT(prctl)(option, a[0], a[1], a[2], a[3]), (void)0);
    return PF_NEXT(prctl)(option, a[0], a[1], a[2], a[3]);
}

/* The linker sends pagefit's own calls here. */
long __wrap_syscall(long number, ...);

long __wrap_syscall(long number, ...)
{
    long a[6];
    TAKE_ARGUMENTS(a, number);
    return PF_NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* They have these numbers on every architecture, and old headers lack them. */
enum { CLONE3 = 435, LANDLOCK_RESTRICT_SELF = 446 };

static bool shares_memory(long number, long first)
{
    if (number == CLONE3)
        return !first || (*(const uint64_t *)first & CLONE_VM);
    return number == SYS_clone && (first & CLONE_VM);
}

PF_EXPORT long syscall(long number, ...)
{
    long a[6];
    TAKE_ARGUMENTS(a, number);
    switch (number) {
    case SYS_unshare:
        return unshare((int)a[0]);
    case SYS_setns:
        return setns((int)a[0], (int)a[1]);
    case SYS_prctl:
        return prctl((int)a[0], a[1], a[2], a[3], a[4]);
    case SYS_seccomp:
        /* libseccomp asks what the kernel knows by calls that have no filter. */
        if ((a[0] == SECCOMP_SET_MODE_STRICT && !a[1]) || (a[0] == SECCOMP_SET_MODE_FILTER && a[2]))
            before_filter();
        break;
    case SYS_capset:
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
    case SYS_setfsuid:
    case SYS_setgid:
    case SYS_setregid:
    case SYS_setresgid:
    case SYS_setfsgid:
    case SYS_setgroups:
    case LANDLOCK_RESTRICT_SELF:
    /* The last thread to leave gives the process its status. */
    case SYS_exit:
        return WITHOUT_WORKER(__wrap_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]), (void)0);
#ifdef SYS_fork
    case SYS_fork:
#endif
    case SYS_clone:
    case CLONE3:
        if (!shares_memory(number, a[0]))
            return WITHOUT_WORKER(__wrap_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]), (void)0);
        break;
    case SYS_sched_setaffinity:
        if (pf_affinity_set_raw((pid_t)a[0], (size_t)(unsigned)a[1], (const void *)a[2],
                                __builtin_return_address(0)))
            return 0;
        break;
    default:
        break;
    }
    return __wrap_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
