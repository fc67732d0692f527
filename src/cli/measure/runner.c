#include "cli/measure/runner.h"

#include "base/log.h"
#include "base/parse.h"
#include "cli/measure/scratch.h"
#include "cli/measure/warm.h"
#include "cli/shim.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A run during which this command was suspended is made again. */
enum { MOST_TRIES = 5 };

double pf_seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pf_runner_drop_preloads(void)
{
    const char *preload = getenv("LD_PRELOAD");
    if (!preload || !*preload)
        return;
    pf_error("leaving LD_PRELOAD=%s out of every run, so that plain is plain. To compare a library, use "
             "--against",
             preload);
    pf_shim_leave();
    unsetenv("LD_PRELOAD");
}

void pf_runner_open(struct pf_runner *runner)
{
    if (!realpath("/proc/self/exe", runner->self))
        pf_die("cannot find this command's own file: %s", strerror(errno));
    /* None of our files may get the number of a standard stream that was closed. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            pf_die("cannot open /dev/null: %s", strerror(errno));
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

static void close_output(struct pf_runner *runner)
{
    if (runner->out)
        fclose(runner->out);
    if (runner->err)
        fclose(runner->err);
    runner->out = runner->err = NULL;
}

void pf_runner_close(struct pf_runner *runner)
{
    close_output(runner);
    take_signals(runner);
    close(runner->signals);
    sigprocmask(SIG_SETMASK, &runner->old_mask, NULL);
}

void pf_runner_close_or_raise(struct pf_runner *runner)
{
    pf_runner_close(runner);
    if (runner->interruption) {
        signal(runner->interruption, SIG_DFL);
        raise(runner->interruption);
        _exit(128 + runner->interruption);
    }
}

/* In a session of its own a child can be ended with all that it starts, and cannot hang on the terminal. */
static pid_t fork_session(const struct pf_runner *runner)
{
    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        prctl(PR_SET_PDEATHSIG, (unsigned long)SIGTERM, 0UL, 0UL, 0UL);
        sigprocmask(SIG_SETMASK, &runner->old_mask, NULL);
    }
    return pid;
}

static _Noreturn void execute(const struct pf_runner *runner, struct pf_job job, int in)
{
    dup2(in, STDIN_FILENO);
    dup2(fileno(runner->out), STDOUT_FILENO);
    dup2(fileno(runner->err), STDERR_FILENO);
    if (runner->envp)
        environ = runner->envp;
    for (char *const *variable = job.variables; variable && *variable; variable++)
        putenv(*variable);
    execvp(job.argv[0], job.argv);
    pf_error("cannot run '%s': %s", job.argv[0], strerror(errno));
    _exit(127);
}

/* Its id stays taken until it is reaped, so its group and session cannot be someone else's by then. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

struct walk {
    pid_t session;
    void (*visit)(pid_t pid, void *context);
    void *context;
};

static bool visit_entry(const char *name, void *context)
{
    const struct walk *walk = context;
    uint64_t number = 0;
    if (pf_parse_uint(pf_slice_of(name), &number) == 0 && getsid((pid_t)number) == walk->session)
        walk->visit((pid_t)number, walk->context);
    return true;
}

void pf_session_each(pid_t session, void (*visit)(pid_t pid, void *context), void *context)
{
    pf_os_each_entry("/proc", visit_entry, &(struct walk){session, visit, context});
}

static void signal_other_group(pid_t pid, void *signal)
{
    if (getpgid(pid) != getsid(pid))
        kill(pid, *(int *)signal);
}

static void note_alive(pid_t pid, void *any_alive)
{
    char status[128], state[32] = "";
    pf_format(status, sizeof status, "/proc/%d/status", (int)pid);
    pf_os_read_field(status, "State", state, sizeof state);
    *(bool *)any_alive |= state[0] && state[0] != 'Z';
}

/* `timeout`, mpirun and shells with job control make process groups of their own, but stay in the session. */
static void signal_all(pid_t pid, int signal)
{
    if (kill(-pid, signal) != 0)
        kill(pid, signal);
    pf_session_each(pid, signal_other_group, &signal);
}

static bool all_have_ended(pid_t pid)
{
    bool any_alive = false;
    pf_session_each(pid, note_alive, &any_alive);
    return has_ended(pid) && !any_alive;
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
            if (runner->tick)
                runner->tick(runner->context);
        }
    }
    terminate(runner, pid);
}

/* `pid` is the result of a fork at the time `start`. */
static struct pf_process await(struct pf_runner *runner, pid_t pid, double start, double limit)
{
    struct pf_process process = {.end = pid < 0 ? PF_PROCESS_LOST : PF_PROCESS_ENDED, .status = errno};
    if (pid > 0) {
        int status = 0;
        runner->session = pid;
        watch(runner, pid, start, limit > 0 ? limit : INFINITY, &process);
        wait4(pid, &status, 0, &process.usage);
        if (process.end != PF_PROCESS_LOST)
            process.status = status;
    }
    return process;
}

static void warm_memory(struct pf_runner *runner, double limit)
{
    size_t bytes = pf_warm_size(runner->peak_bytes);
    pid_t pid = bytes ? fork_session(runner) : -1;
    if (pid == 0)
        pf_warm_and_exit(bytes);
    await(runner, pid, pf_seconds_now(), limit);
}

static struct pf_process try_run(struct pf_runner *runner, struct pf_job job)
{
    close_output(runner);
    warm_memory(runner, job.limit);
    take_signals(runner);
    if (runner->interruption)
        return (struct pf_process){.end = PF_PROCESS_INTERRUPTED};
    bool has_files = (runner->out = pf_scratch_file()) && (runner->err = pf_scratch_file());
    int in = has_files ? pf_input_begin(&runner->input) : -1;
    double start = pf_seconds_now();
    pid_t pid = in < 0 ? -1 : fork_session(runner);
    if (pid == 0)
        execute(runner, job, in);
    if (in >= 0)
        close(in);
    struct pf_process process = await(runner, pid, start, job.limit);
    pf_input_end(&runner->input);
    runner->peak_bytes = pf_max(runner->peak_bytes, (size_t)process.usage.ru_maxrss * PF_KIB);
    return process;
}

struct pf_process pf_runner_run(struct pf_runner *runner, struct pf_job job)
{
    struct pf_process process = try_run(runner, job);
    for (int tries = 1; tries < MOST_TRIES && process.end == PF_PROCESS_PAUSED; tries++)
        process = try_run(runner, job);
    return process;
}

bool pf_process_was_aborted(const struct pf_process *process)
{
    if (process->end == PF_PROCESS_LOST)
        pf_error("cannot start the program, or keep its input and output in %s: %s. TMPDIR names that folder",
                 pf_scratch_parent(), strerror(process->status));
    if (process->end == PF_PROCESS_PAUSED)
        pf_error("the job was suspended in %d runs in a row, so they cannot be timed", MOST_TRIES);
    return process->end != PF_PROCESS_ENDED && process->end != PF_PROCESS_OVERDUE;
}

void pf_process_describe_exit(const struct pf_process *process, struct pf_text *out)
{
    if (WIFSIGNALED(process->status))
        pf_text_add(out, "was killed (%s)", strsignal(WTERMSIG(process->status)));
    else
        pf_text_add(out, "ended with status %d", WEXITSTATUS(process->status));
}

const char *pf_output_tail(FILE *stream, char *buffer, size_t capacity)
{
    off_t size = lseek(fileno(stream), 0, SEEK_END),
          from = size >= (off_t)capacity ? size - (off_t)capacity + 1 : 0;
    ssize_t length = pread(fileno(stream), buffer, capacity - 1, from);
    while (length > 0 && buffer[length - 1] == '\n')
        length--;
    buffer[length > 0 ? length : 0] = '\0';
    const char *newline = from ? strchr(buffer, '\n') : NULL;
    return newline ? newline + 1 : buffer;
}

void pf_runner_show_output(const struct pf_runner *runner)
{
    FILE *const streams[] = {runner->out, runner->err};
    for (size_t i = 0; i < PF_COUNT(streams); i++) {
        char buffer[4096];
        const char *tail = pf_output_tail(streams[i], buffer, sizeof buffer);
        fprintf(stderr, "%s%s", tail, tail[0] ? "\n" : "");
    }
}
