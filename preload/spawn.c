/* New programs get the job's whole mask, not the one CPU of the thread that starts them. libc's own calls
 * between these functions bypass interposers, so each has its own. fork is seen to by its handler. */
#include "next.h"

#include "bind/pins.h"
#include "os/worker.h"
#include "runtime/threads.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wordexp.h>

#define WIDELY(call)                                                                                         \
    (__extension__({                                                                                         \
        bool widened_ = pf_pin_widen();                                                                      \
        __typeof__(call) result_ = (call);                                                                   \
        pf_pin_narrow(widened_);                                                                             \
        result_;                                                                                             \
    }))

/* The worker, as a process, would keep the old program's memory alive. */
#define IN_PLACE(call)                                                                                       \
    (__extension__({                                                                                         \
        bool suspended_ = pf_worker_end_process(pf_runtime_holds_locks());                                   \
        int failure_ = WIDELY(call);                                                                         \
        if (suspended_)                                                                                      \
            pf_worker_release();                                                                             \
        failure_;                                                                                            \
    }))

PF_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return IN_PLACE(PF_NEXT(execve)(path, argv, envp));
}

PF_EXPORT int execv(const char *path, char *const argv[])
{
    return IN_PLACE(PF_NEXT(execv)(path, argv));
}

PF_EXPORT int execvp(const char *file, char *const argv[])
{
    return IN_PLACE(PF_NEXT(execvp)(file, argv));
}

PF_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return IN_PLACE(PF_NEXT(execvpe)(file, argv, envp));
}

PF_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    return IN_PLACE(PF_NEXT(fexecve)(fd, argv, envp));
}

/* glibc has it from 2.34. The shim may be built for an older one, and run on either. */
PF_EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags);

int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
    __typeof__(&execveat) next = PF_NEXT(execveat);
    return IN_PLACE(next ? next(folder, path, argv, envp, flags)
                         : (int)syscall(SYS_execveat, folder, path, argv, envp, flags));
}

enum list_form { LIST_PLAIN, LIST_SEARCHED, LIST_WITH_ENVIRONMENT };

/* The arguments go on the stack, since a child of vfork must not allocate. */
static int exec_list(enum list_form form, const char *file, const char *first, va_list rest)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **argv = alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    if (form == LIST_WITH_ENVIRONMENT) {
        char *const *envp = va_arg(rest, char *const *);
        return IN_PLACE(PF_NEXT(execve)(file, argv, envp));
    }
    return IN_PLACE((form == LIST_SEARCHED ? PF_NEXT(execvp) : PF_NEXT(execv))(file, argv));
}

#define LIST_INTERPOSER(name, form)                                                                          \
    PF_EXPORT int name(const char *file, const char *first, ...)                                             \
    {                                                                                                        \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        int result = exec_list(form, file, first, rest);                                                     \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

LIST_INTERPOSER(execl, LIST_PLAIN)
LIST_INTERPOSER(execlp, LIST_SEARCHED)
LIST_INTERPOSER(execle, LIST_WITH_ENVIRONMENT)

PF_EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    return WIDELY(PF_NEXT(posix_spawn)(pid, path, actions, attributes, argv, envp));
}

PF_EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    return WIDELY(PF_NEXT(posix_spawnp)(pid, file, actions, attributes, argv, envp));
}

PF_EXPORT int system(const char *command)
{
    return WIDELY(PF_NEXT(system)(command));
}

PF_EXPORT FILE *popen(const char *command, const char *mode)
{
    return WIDELY(PF_NEXT(popen)(command, mode));
}

PF_EXPORT int wordexp(const char *words, wordexp_t *out, int flags)
{
    return WIDELY(PF_NEXT(wordexp)(words, out, flags));
}
