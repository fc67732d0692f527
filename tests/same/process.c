/* What a process can tell of its threads, children, descriptors and limits. */
#include "exercise.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static long threads(void)
{
    return proc_field("/proc/self/status", "Threads");
}

static size_t fork_alone(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(threads() != 1);
    REQUIRE(threads() == 1 && status_of(child) == 0);
    return (size_t)child;
}

static void one_thread_at_fork(void)
{
    for (int i = 0; i < 3; i++) {
        employ_worker();
        fork_alone();
        /* The kernel lists a thread for a moment after it has been joined. */
        run_thread();
        usleep(200000);
    }
}

/* Where the machine forbids them, the error must be the same. */
static void namespaces(void)
{
    employ_worker();
    figure("memory", (size_t)(unshare(CLONE_VM) ? errno : 0));
    employ_worker();
    figure("user", (size_t)(syscall(SYS_unshare, CLONE_NEWUSER | CLONE_NEWNS) ? errno : 0));
    employ_worker();
    int mounts = open("/proc/self/ns/mnt", O_RDONLY);
    figure("mounts", (size_t)(setns(mounts, CLONE_NEWNS) ? errno : 0));
    if (unshare(CLONE_NEWPID) != 0)
        return;
    employ_worker();
    pid_t child = fork();
    if (child == 0)
        _exit(getpid() != 1);
    REQUIRE(status_of(child) == 0);
}

static volatile sig_atomic_t child_signals;

static void count_signal(int signal)
{
    child_signals += signal == SIGCHLD;
}

static void no_children(void)
{
    signal(SIGCHLD, count_signal);
    employ_worker();
    fork_alone();
    REQUIRE(wait(NULL) < 0 && errno == ECHILD);
    REQUIRE(team_size() == 2);
    REQUIRE(waitpid(-1, NULL, __WALL | WNOHANG) < 0 && errno == ECHILD && child_signals == 1);
}

static void require_all_threads_to_be(long user)
{
    DIR *tasks = opendir("/proc/self/task");
    REQUIRE(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        char path[300];
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        REQUIRE(task->d_name[0] == '.' || proc_field(path, "Uid") == user);
    }
    closedir(tasks);
}

static void gives_up_root(void)
{
    long user = getuid() ? getuid() : 65534;
    pid_t child = fork();
    REQUIRE(child || team_size() == 2);
    employ_worker();
    REQUIRE(setuid((uid_t)user) == 0);
    require_all_threads_to_be(user);
    REQUIRE(!child || status_of(child) == 0);
}

static void seccomp_filter(void)
{
    struct sock_filter kills_for_clone[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, kills_for_clone}) == 0);
    employ_worker();
    REQUIRE(threads() == 1);
}

static void filter_on_files(void)
{
    struct sock_filter kills_for_open[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    char *before = filled(40 * MIB);
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, kills_for_open}) == 0);
    employ_worker();
    free(before);
    REQUIRE(team_size() > 0);
}

/* No fork handler runs for these, and the worker must be away. */
static void raw_fork(void)
{
    for (int i = 0; i < 5; i++) {
        employ_worker();
        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
        if (child == 0) {
            alarm(60);
            free(must_malloc(100 * MIB));
            _exit(0);
        }
        REQUIRE(status_of(child) == 0);
    }
}

static void waits_for_all(void)
{
    employ_worker();
    fork_alone();
    REQUIRE(waitpid(-1, NULL, __WALL | WNOHANG) < 0 && errno == ECHILD);
}

static void last_thread_leaves(void)
{
    pid_t child = fork();
    if (child == 0) {
        usleep(1100000);
        employ_worker();
        syscall(SYS_exit, 7);
    }
    REQUIRE(WEXITSTATUS(status_of(child)) == 7);
}

static void small_lock_limit(void)
{
    struct rlimit limit;
    static char *before, *after;
    before = filled(100000);
    REQUIRE(getrlimit(RLIMIT_MEMLOCK, &limit) == 0);
    limit.rlim_cur = limit.rlim_max < 8 * MIB ? limit.rlim_max : 8 * MIB;
    REQUIRE(setrlimit(RLIMIT_MEMLOCK, &limit) == 0 && (getuid() || setuid(65534) == 0));
    int result = mlockall(MCL_CURRENT | MCL_FUTURE);
    figure("error", (size_t)(result ? errno : 0));
    if (result)
        return;
    after = filled(MIB);
    /* The kernel refuses to discard locked pages. */
    for (char *const *block = (char *[]){before, after, NULL}; *block; block++)
        REQUIRE(syscall(SYS_madvise, (uintptr_t)(*block + base_page()) & -base_page(), 1, MADV_DONTNEED) !=
                0);
    REQUIRE(!malloc(16 * MIB));
}

static void locks_future(void)
{
    char *block = mlockall(MCL_FUTURE) == 0 ? malloc(256 * MIB) : NULL;
    REQUIRE(block);
    show_view(view_range(block, 256 * MIB));
    free(block);
}

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

static void descriptors(void)
{
    pthread_t thread;
    size_t opened = 0;
    for (int i = 0; i < 500; i++)
        REQUIRE(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
    int first = open("/dev/null", O_RDONLY), last = first;
    for (int fd = first; fd >= 0; fd = open("/dev/null", O_RDONLY), opened++)
        last = fd;
    close(first);
    close(last);
    figure("opened", opened);
}

static void detaches(void)
{
    employ_worker();
    int nowhere = open("/dev/null", O_WRONLY);
    REQUIRE(dup2(nowhere, STDOUT_FILENO) >= 0 && dup2(nowhere, STDERR_FILENO) >= 0);
    for (int i = 0; i < 2000 && unlink("released") != 0; i++)
        usleep(10000);
}

static void show_worker_process(void)
{
    char path[64];
    size_t worker = 0;
    employ_worker();
    size_t last_child = fork_alone();
    /* The kernel gives out ids in order, and the worker came right after the child. */
    for (size_t pid = last_child; pid < last_child + 1000 && !worker; pid++) {
        snprintf(path, sizeof path, "/proc/%zu/comm", pid);
        char name[16] = "";
        int fd = open(path, O_RDONLY);
        snprintf(path, sizeof path, "/proc/%zu/status", pid);
        if (fd >= 0 && read(fd, name, sizeof name - 1) > 0 && strcmp(name, "pagefit\n") == 0 &&
            proc_field(path, "PPid") == getpid())
            worker = pid;
        close(fd);
    }
    figure("worker", worker);
}

static void is_killed(void)
{
    show_worker_process();
    raise(SIGKILL);
}

static void executes_raw(void)
{
    show_worker_process();
    syscall(SYS_execve, "/bin/sh", (const char *[]){"sh", "-c", "sleep 0.5", NULL}, environ);
}

/* The posix_spawn of before glibc 2.15, which is still there, would hand the file to a shell. */
static void spawns_no_program(void)
{
    pid_t child;
    int fd = open("no_program", O_CREAT | O_WRONLY, 0700);
    REQUIRE(fd >= 0 && write(fd, "true\n", 5) == 5 && close(fd) == 0);
    char *const argv[] = {"./no_program", NULL};
    REQUIRE(posix_spawn(&child, argv[0], NULL, NULL, argv, environ) == ENOEXEC);
    REQUIRE(posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) == ENOEXEC);
}

/* The shim exports these whether or not glibc has them. */
static void finds_newer_calls(void)
{
    struct info {
        size_t figures[10];
    } (*get_info)(void) = dlsym(RTLD_DEFAULT, "mallinfo2");
    pid_t (*copy)(void) = dlsym(RTLD_DEFAULT, "_Fork");
    int (*execute)(int, const char *, char *const *, char *const *, int) = dlsym(RTLD_DEFAULT, "execveat");
    char *const argv[] = {"sh", "-c", "exit 7", NULL};
    free(must_malloc(100));
    REQUIRE(!get_info || get_info().figures[0]);
    pid_t child = copy ? copy() : fork();
    if (child == 0)
        _exit(execute ? execute(AT_FDCWD, "/bin/sh", argv, environ, 0) : execve("/bin/sh", argv, environ));
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(one_thread_at_fork), CASE(namespaces),        CASE(no_children),
        CASE(gives_up_root),      CASE(seccomp_filter),    CASE(filter_on_files),
        CASE(raw_fork),           CASE(waits_for_all),     CASE(last_thread_leaves),
        CASE(small_lock_limit),   CASE(locks_future),      CASE(descriptors),
        CASE(detaches),           CASE(is_killed),         CASE(executes_raw),
        CASE(spawns_no_program),  CASE(finds_newer_calls), {0}};
    return run_case(cases, argc, argv);
}
