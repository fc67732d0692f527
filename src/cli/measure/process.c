#include "cli/measure/process.h"

#include "base/log.h"
#include "base/parse.h"
#include "base/text.h"
#include "os/file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

double pf_seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pf_runner_open(struct pf_runner *runner)
{
    static const int watched[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGCHLD, SIGCONT, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PF_COUNT(watched); i++)
        sigaddset(&set, watched[i]);
    /* A blocked signal arrives even if it is ignored, which would defeat nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&set, SIGHUP);
    /* If it were ignored, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, &runner->old_mask);
    runner->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (runner->signals < 0)
        pf_die("cannot watch for signals: %s", strerror(errno));
}

/* Returns whether this command was stopped and continued. */
static bool take_signals(struct pf_runner *runner)
{
    bool paused = false;
    for (struct signalfd_siginfo info; read(runner->signals, &info, sizeof info) == sizeof info;) {
        paused |= info.ssi_signo == SIGCONT;
        if (info.ssi_signo != SIGCONT && info.ssi_signo != SIGCHLD && info.ssi_signo != SIGPIPE)
            runner->interruption = (int)info.ssi_signo;
    }
    return paused;
}

void pf_runner_close(struct pf_runner *runner)
{
    take_signals(runner);
    close(runner->signals);
    sigprocmask(SIG_SETMASK, &runner->old_mask, NULL);
}

/* In a session of its own it can be ended with all that it starts, and cannot hang on the terminal. */
static _Noreturn void become(const struct pf_runner *runner, char *const *argv, const int streams[3])
{
    setsid();
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGTERM, 0UL, 0UL, 0UL);
    sigprocmask(SIG_SETMASK, &runner->old_mask, NULL);
    for (int fd = 0; fd < 3; fd++)
        dup2(streams[fd], fd);
    execvpe(argv[0], argv, runner->envp);
    pf_error("cannot run '%s': %s", argv[0], strerror(errno));
    _exit(127);
}

/* Its id stays taken until it is reaped, so its group and session cannot be someone else's by then. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

struct sweep {
    pid_t session;
    int signal; /* or 0 */
    bool any_alive;
};

static bool visit_process(const char *name, void *context)
{
    struct sweep *sweep = context;
    uint64_t number = 0;
    if (pf_parse_uint(pf_slice_of(name), &number) != 0 || getsid((pid_t)number) != sweep->session)
        return true;
    if (sweep->signal && getpgid((pid_t)number) != sweep->session)
        kill((pid_t)number, sweep->signal);
    char status[128], state[32] = "";
    pf_format(status, sizeof status, "/proc/%s/status", name);
    pf_os_read_field(status, "State", state, sizeof state);
    sweep->any_alive |= state[0] && state[0] != 'Z';
    return true;
}

/* `timeout`, mpirun and shells with job control make process groups of their own, but stay in the session. */
static void signal_all(pid_t pid, int signal)
{
    if (kill(-pid, signal) != 0)
        kill(pid, signal);
    pf_os_each_entry("/proc", visit_process, &(struct sweep){pid, signal, false});
}

static bool all_have_ended(pid_t pid)
{
    struct sweep sweep = {.session = pid};
    pf_os_each_entry("/proc", visit_process, &sweep);
    return has_ended(pid) && !sweep.any_alive;
}

/* mpirun needs a moment to end its ranks, even if the script that started it is gone at once. */
static void terminate(struct pf_runner *runner, pid_t pid)
{
    const double grace = 3, deadline = pf_seconds_now() + grace;
    signal_all(pid, SIGTERM);
    while (!all_have_ended(pid) && pf_seconds_now() < deadline) {
        poll(&(struct pollfd){runner->signals, POLLIN, 0}, 1, 100);
        take_signals(runner);
    }
    signal_all(pid, SIGKILL);
}

static void watch(struct pf_runner *runner, pid_t pid, double start, double limit, struct pf_process *out)
{
    for (double ticks = 1; out->end == PF_PROCESS_ENDED;) {
        struct pollfd waits[] = {{runner->signals, POLLIN, 0}, pf_input_wait(&runner->input)};
        poll(waits, PF_COUNT(waits), (int)ceil(1000 * fmax(0, fmin(ticks, limit) - out->seconds)));
        out->seconds = pf_seconds_now() - start;
        bool paused = take_signals(runner);
        if (runner->interruption) {
            out->end = PF_PROCESS_INTERRUPTED;
        } else if (paused) {
            out->end = PF_PROCESS_PAUSED;
        } else if (has_ended(pid)) {
            return;
        } else if (out->seconds >= limit) {
            out->end = PF_PROCESS_OVERDUE;
        } else if (waits[1].revents && !pf_input_pump(&runner->input)) {
            *out = (struct pf_process){.end = PF_PROCESS_LOST, .status = errno};
        } else if (out->seconds >= ticks) {
            ticks = floor(out->seconds) + 1;
            runner->tick(runner->context);
        }
    }
    terminate(runner, pid);
}

struct pf_process pf_runner_run(struct pf_runner *runner, char *const *argv, int out, int err, double limit)
{
    take_signals(runner);
    if (runner->interruption)
        return (struct pf_process){.end = PF_PROCESS_INTERRUPTED};
    int in = pf_input_begin(&runner->input);
    double start = pf_seconds_now();
    pid_t pid = in < 0 ? -1 : fork();
    if (pid == 0)
        become(runner, argv, (int[]){in, out, err});
    struct pf_process process = {.end = pid < 0 ? PF_PROCESS_LOST : PF_PROCESS_ENDED, .status = errno};
    if (in >= 0)
        close(in);
    if (pid > 0) {
        int status = 0;
        watch(runner, pid, start, limit, &process);
        wait4(pid, &status, 0, &process.usage);
        if (process.end != PF_PROCESS_LOST)
            process.status = status;
    }
    pf_input_end(&runner->input);
    return process;
}
