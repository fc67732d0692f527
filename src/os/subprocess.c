#include "os/subprocess.h"

#include "os/clone.h"
#include "os/file.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { PROGRAMS_END, OUR_END, TIMEOUT_S = 20 };

struct run {
    char *const *argv, *const *envp;
    struct pf_exchange exchange;
    long result;
};

static int execute(void *argument)
{
    const struct run *run = argument;
    pf_os_close(OUR_END);
    return (int)syscall(SYS_execve, run->argv[0], run->argv, run->envp);
}

static long exchange_data(struct pf_exchange exchange)
{
    /* Ctrl-Z interrupts a socket that has a timeout, whatever signals are blocked. */
    long done = 0;
    for (size_t sent = 0; sent < exchange.input_size; sent += (size_t)done)
        if ((done = TEMP_FAILURE_RETRY(syscall(SYS_sendto, OUR_END, (const char *)exchange.input + sent,
                                               exchange.input_size - sent, MSG_NOSIGNAL, NULL, 0L))) < 0)
            return -errno;
    size_t received = 0;
    while ((done = TEMP_FAILURE_RETRY(syscall(SYS_read, OUR_END, (char *)exchange.output + received,
                                              exchange.output_capacity - received))) > 0)
        received += (size_t)done;
    return done < 0 ? -errno : (long)received;
}

/* execve resets the exit signal to SIGCHLD, so this intermediate child is the program's parent. It ignores
 * SIGCHLD, which also keeps the program's CPU time out of this process's RUSAGE_CHILDREN. */
static int supervise(void *argument)
{
    _Alignas(16) char stack[16 * PF_KIB];
    const uintptr_t ignore[4] = {(uintptr_t)SIG_IGN};
    struct run *run = argument;
    int ends[2];
    pf_clone_close_descriptors();
    syscall(SYS_rt_sigaction, SIGCHLD, ignore, NULL, _NSIG / 8);
    int pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0
                  ? clone(execute, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, run)
                  : -1;
    if (pid < 0)
        return 0;
    pf_os_close(PROGRAMS_END);
    struct timeval timeout = {.tv_sec = TIMEOUT_S};
    setsockopt(OUR_END, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(OUR_END, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    run->result = exchange_data(run->exchange);
    if (run->result == -EAGAIN)
        kill(pid, SIGKILL);
    pf_os_close(OUR_END);
    syscall(SYS_wait4, pid, NULL, 0, NULL);
    return 0;
}

long pf_subprocess_run(char *const argv[], char *const envp[], struct pf_exchange exchange)
{
    int saved = errno;
    struct run run = {argv, envp, exchange, -ECHILD};
    int error = pf_clone_run(supervise, &run);
    errno = saved;
    return error ? error : run.result;
}
