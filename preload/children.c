/* Ways to make and await children that pass by the fork handlers. A copy of a single-threaded program may
 * allocate, so the worker must hold no lock when it is made. */
#include "next.h"
#include "runtime/threads.h"
#include "without_worker.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

PF_EXPORT pid_t _Fork(void);

/* Before glibc 2.34, a program that looks for it finds only this one. */
pid_t _Fork(void)
{
    pid_t (*next)(void) = PF_NEXT(_Fork);
    return next ? WITHOUT_WORKER(next(), (void)0) : fork();
}

/* Like libc, it takes the last three arguments whether or not they were given. */
PF_EXPORT int clone(int (*routine)(void *), void *stack, int flags, void *argument, ...)
{
    va_list list;
    va_start(list, argument);
    void *parent_tid = va_arg(list, void *), *storage = va_arg(list, void *), *tid = va_arg(list, void *);
    va_end(list);
    if (flags & CLONE_VM)
        return PF_NEXT(clone)(routine, stack, flags, argument, parent_tid, storage, tid);
    return WITHOUT_WORKER(PF_NEXT(clone)(routine, stack, flags, argument, parent_tid, storage, tid), (void)0);
}

/* These options would find the worker while it is a hidden child. */
static void before_waiting(int options)
{
    if ((options & (__WALL | __WCLONE)) && !pf_runtime_holds_locks())
        pf_worker_resume(true);
}

PF_EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    before_waiting(options);
    return PF_NEXT(waitpid)(pid, status, options);
}

PF_EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    before_waiting(options);
    return PF_NEXT(wait4)(pid, status, options, usage);
}

PF_EXPORT int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    before_waiting(options);
    return PF_NEXT(waitid)(kind, id, info, options);
}
