/* What a program may do with signals, timers and system calls. Each case passes without pagefit. */
#include "spin.h"
#include "support/cases.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/profil.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { BUSY_MS = 120 };

static volatile sig_atomic_t calls;

static void count(int signal)
{
    (void)signal;
    calls++;
}

static sigset_t all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    return all;
}

static bool none_pending(void)
{
    sigset_t pending;
    sigemptyset(&pending);
    return sigpending(&pending) == 0 && sigisemptyset(&pending);
}

/* None of these is restarted after a handler, and a read of /dev/zero would come back short. */
static void system_calls(void)
{
    static char buffer[1 << 20];
    int zero = open("/dev/zero", O_RDONLY), events = epoll_create1(0);
    struct epoll_event event;
    FOR_MS (BUSY_MS) {
        REQUIRE(read(zero, buffer, sizeof buffer) == sizeof buffer);
        REQUIRE(nanosleep(&(struct timespec){.tv_nsec = 1}, NULL) == 0);
        REQUIRE(poll(NULL, 0, 0) == 0 && epoll_wait(events, &event, 1, 0) == 0);
    }
    errno = EDOM;
    spin(BUSY_MS);
    REQUIRE(errno == EDOM);
}

static void closes_all(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    FOR_MS (2 * BUSY_MS) {
        REQUIRE(open("/dev/null", O_RDONLY) == 3 && close(3) == 0);
        for (volatile int i = 0; i < 20000; i++)
            continue;
    }
}

static void resets_all(void)
{
    struct sigaction before;
    for (int number = 1; number < SIGSYS; number++) {
        REQUIRE(sigaction(number, NULL, &before) == 0 &&
                before.sa_handler == (number == SIGURG ? SIG_DFL : before.sa_handler));
        REQUIRE(signal(number, SIG_DFL) == SIG_DFL || number != SIGURG);
    }
    spin(3 * BUSY_MS);
}

static void own_handler(void)
{
    struct sigaction action = {.sa_handler = count}, before;
    spin(BUSY_MS);
    REQUIRE(sigaction(SIGURG, &action, &before) == 0 && before.sa_handler == SIG_DFL && !before.sa_flags);
    spin(BUSY_MS);
    REQUIRE(calls == 0 && raise(SIGURG) == 0 && calls == 1);
    REQUIRE(signal(SIGURG, SIG_IGN) == count);
    usleep(150000);
}

static void waits_for_signals(void)
{
    sigset_t all = all_signals(), before;
    struct signalfd_siginfo info;
    REQUIRE(sigprocmask(SIG_BLOCK, &all, &before) == 0);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    spin(BUSY_MS / 2);
    REQUIRE(none_pending() && read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    REQUIRE(ppoll(NULL, 0, &(struct timespec){0}, &before) == 0);
    REQUIRE(kill(getpid(), SIGURG) == 0 && sigwaitinfo(&all, NULL) == SIGURG);
    /* It blocks them far more often than it is sampled. To start a timer again, the kernel reads the thread's
     * clock, so a loaded machine gives few samples here. */
    FOR_MS (8 * BUSY_MS) {
        REQUIRE(sigprocmask(SIG_SETMASK, &before, NULL) == 0);
        for (volatile int i = 0; i < 50000; i++)
            continue;
        REQUIRE(sigprocmask(SIG_BLOCK, &all, NULL) == 0 && none_pending());
    }
}

static void *spin_unseen(void *unused)
{
    spin(BUSY_MS / 2);
    REQUIRE(none_pending());
    return unused;
}

static void blocked_thread(void)
{
    sigset_t all = all_signals();
    pthread_t thread;
    spin(BUSY_MS);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    REQUIRE(pthread_create(&thread, NULL, spin_unseen, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* For the length of such a wait, the kernel shows the signals as unblocked. */
static void sleeps_for_signals(void)
{
    sigset_t all = all_signals(), none;
    spin(2 * BUSY_MS);
    REQUIRE(sigprocmask(SIG_BLOCK, &all, &none) == 0);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 250000000}) == -1 && errno == EAGAIN);
    spin(BUSY_MS / 4);
    REQUIRE(none_pending());
    REQUIRE(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    REQUIRE(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 250000000}, &none) == 0);
    spin(BUSY_MS / 4);
    REQUIRE(ppoll(NULL, 0, &(struct timespec){0}, &none) == 0);
}

static void blocks_early(void)
{
    sigset_t all = all_signals();
    spin(BUSY_MS);
    REQUIRE(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    spin(4 * BUSY_MS);
}

static void block_all(int signal)
{
    (void)signal;
    sigset_t all = all_signals();
    sigprocmask(SIG_BLOCK, &all, NULL);
}

/* The return from the handler opens the mask again, with no call to tell of it. */
static void mask_set_in_handler(void)
{
    signal(SIGUSR1, block_all);
    raise(SIGUSR1);
    spin(4 * BUSY_MS);
}

static char *volatile deepest;

static void spin_in_handler(int signal)
{
    (void)signal;
    deepest = __builtin_frame_address(0);
    spin(BUSY_MS / 2);
}

/* A second signal frame would leave marks below the handler's own. */
static void alternate_stack(void)
{
    enum { SIZE = 1 << 17, HANDLER_NEEDS = 1024 };
    static char stack[SIZE];
    struct sigaction action = {.sa_handler = spin_in_handler, .sa_flags = SA_ONSTACK}, seen;
    spin(BUSY_MS);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIZE}, NULL) == 0);
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    check_zero(stack, (size_t)(deepest - stack) - HANDLER_NEEDS);
    REQUIRE(sigaction(SIGUSR1, NULL, &seen) == 0 && !sigismember(&seen.sa_mask, SIGURG));
}

/* As in gprof's programs, libc counts where SIGPROF finds the program. A loaded machine gives fewer ticks. */
static void own_profiler(void)
{
    extern char __executable_start, etext;
    static unsigned short bins[1 << 16], elsewhere;
    struct prof parts[] = {
        {bins, (size_t)(&etext - &__executable_start), (size_t)&__executable_start, 1 << 16},
        {&elsewhere, sizeof elsewhere, 0, 2}};
    REQUIRE(sprofil(parts, 2, NULL, PROF_USHORT) == 0);
    unsigned inside = 0;
    for (int tries = 0; inside + elsewhere < 40; tries++) {
        REQUIRE(tries < 100);
        spin(100);
        inside = 0;
        for (size_t i = 0; i < sizeof bins / sizeof *bins; i++)
            inside += bins[i];
    }
    REQUIRE(inside >= elsewhere);
}

static void own_timers(void)
{
    timer_t timer;
    signal(SIGVTALRM, count);
    signal(SIGALRM, count);
    REQUIRE(setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 10000}, NULL) == 0);
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, NULL, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 10000000}, NULL) == 0);
    for (int i = 0; i < 20 && (i < 2 || calls < 2); i++)
        spin(BUSY_MS);
    REQUIRE(calls == 2);
}

static void find_all_clean(void)
{
    struct sigaction action;
    spin(BUSY_MS / 4);
    REQUIRE(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL && none_pending());
}

/* The mask of a handler holds a sample back, and the new program inherits that mask. */
static void exec_from_handler(int signal)
{
    (void)signal;
    spin(BUSY_MS / 4);
    execl("/proc/self/exe", "manners", "after_exec", (char *)NULL);
}

static void execs(void)
{
    struct sigaction action = {.sa_handler = exec_from_handler, .sa_mask = all_signals()};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
    REQUIRE(!"exec returned");
}

static void after_exec(void)
{
    sigset_t all = all_signals();
    find_all_clean();
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    spin(BUSY_MS);
}

static void forks(void)
{
    spin(BUSY_MS);
    pid_t child = fork();
    if (child == 0) {
        find_all_clean();
        REQUIRE(access("/proc/self/task", F_OK) == 0 && system("exit 0") == 0);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    spin(BUSY_MS);
}

static void *spin_briefly(void *ms)
{
    spin((long)ms);
    return NULL;
}

static size_t count_lines(const char *path)
{
    size_t lines = 0;
    FILE *file = fopen(path, "r");
    for (int letter; file && (letter = getc(file)) != EOF;)
        lines += letter == '\n';
    if (file)
        fclose(file);
    return lines;
}

/* Neither rings nor timers pile up, and the process ends with its last thread. */
static void many_threads(void)
{
    pthread_t thread;
    for (int i = 0; i < 300; i++)
        REQUIRE(pthread_create(&thread, NULL, spin_briefly, (void *)0) == 0 &&
                pthread_join(thread, NULL) == 0);
    REQUIRE(count_lines("/proc/self/maps") < 250 && count_lines("/proc/self/timers") < 40);
    REQUIRE(pthread_create(&thread, NULL, spin_briefly, (void *)(2L * BUSY_MS)) == 0);
    pthread_exit(NULL);
}

static void linger(void *unused)
{
    (void)unused;
    sigset_t all = all_signals();
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(uint64_t));
    usleep(200000);
}

static void *end_slowly(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

/* An ending thread has all signals blocked, and may be found in that state. Nothing of it is missed. */
static void slow_farewell(void)
{
    pthread_key_t key;
    pthread_t thread;
    REQUIRE(pthread_key_create(&key, linger) == 0);
    REQUIRE(pthread_create(&thread, NULL, end_slowly, &key) == 0 && pthread_join(thread, NULL) == 0);
    spin(BUSY_MS);
}

static void check_mask(void)
{
    sigset_t mask;
    if (sigprocmask(SIG_BLOCK, NULL, &mask) != 0 || sigismember(&mask, SIGTERM) ||
        !sigismember(&mask, SIGUSR1))
        _exit(1);
}

/* The last thread to end runs the exit handlers. */
static void main_leaves(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    REQUIRE(sigprocmask(SIG_SETMASK, &one, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    atexit(check_mask);
    spin(BUSY_MS);
    pthread_exit(NULL);
}

static void *work_and_exit(void *unused)
{
    static volatile char array[MIB / 4];
    (void)unused;
    FOR_MS (BUSY_MS) {
        for (size_t at = 0; at < sizeof array; at += 512)
            array[at]++;
    }
    exit(0);
}

static void exit_on_small_stack(void)
{
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setguardsize(&small, MIB);
    REQUIRE(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + 16 * 1024) == 0);
    REQUIRE(pthread_create(&thread, &small, work_and_exit, NULL) == 0);
    pthread_join(thread, NULL);
}

/* Before glibc 2.34, its locks are in libpthread. */
static struct {
    uintptr_t start, end;
} libc;

static void find_libc_code(const void *function)
{
    char line[1024], *rest;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (libc.end <= (uintptr_t)function) {
        REQUIRE(maps && fgets(line, sizeof line, maps));
        libc.start = strtoul(line, &rest, 16);
        libc.end = strtoul(rest + 1, NULL, 16);
    }
    fclose(maps);
}

static uintptr_t interrupted_at(const ucontext_t *context)
{
#if defined __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined __aarch64__
    return context->uc_mcontext.pc;
#else
    return context->uc_mcontext.regs->nip;
#endif
}

/* Where libc has half taken the dynamic linker's lock, exit waits for ever, with or without pagefit. */
static void exit_outside_libc(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    uintptr_t pc = interrupted_at(context);
    if (pc < libc.start || pc >= libc.end)
        exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as programs do */
    ualarm(50, 0);
}

/* Each dlclose hands over the samples, under the sampler's locks. */
static void exit_from_handler(void)
{
    struct sigaction action = {.sa_sigaction = exit_outside_libc, .sa_flags = SA_SIGINFO};
    void *self = NULL;
    for (int i = 0; i < 2000; i++)
        self = dlopen(NULL, RTLD_NOW);
    find_libc_code(dlsym(self, "pthread_mutex_lock"));
    spin(BUSY_MS);
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
    ualarm(50, 0);
    for (int i = 0; i < 2000; i++)
        dlclose(self);
    spin(100L * BUSY_MS);
    REQUIRE(!"the handler never called exit");
}

/* No atfork handler runs, and the rings are not inherited. */
static void raw_fork(void)
{
    spin(BUSY_MS);
    pid_t child = (pid_t)syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L);
    if (child == 0)
        _exit(dlclose(dlopen(NULL, RTLD_NOW)));
    REQUIRE(status_of(child) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(system_calls),
                                             CASE(closes_all),
                                             CASE(resets_all),
                                             CASE(own_handler),
                                             CASE(waits_for_signals),
                                             CASE(blocked_thread),
                                             CASE(mask_set_in_handler),
                                             CASE(alternate_stack),
                                             CASE(own_profiler),
                                             CASE(own_timers),
                                             CASE(execs),
                                             CASE(after_exec),
                                             CASE(forks),
                                             CASE(many_threads),
                                             CASE(sleeps_for_signals),
                                             CASE(blocks_early),
                                             CASE(slow_farewell),
                                             CASE(main_leaves),
                                             CASE(exit_on_small_stack),
                                             CASE(exit_from_handler),
                                             CASE(raw_fork),
                                             {0}};
    return run_case(cases, argc, argv);
}
