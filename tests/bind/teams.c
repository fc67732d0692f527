/* teams STEP...: an OpenMP program that takes the steps in turn, and prints its threads' masks. */
#include "masks.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static struct team team;
static const char *value; /* what follows "=" in the step */

static void team_of(const char *name, int size)
{
#pragma omp parallel num_threads(size)
    record(&team, omp_get_thread_num());
    print_team(name, &team);
}

static void step_team(void)
{
    char name[32];
    snprintf(name, sizeof name, "team%s", value);
    team_of(name, *value ? atoi(value) : omp_get_max_threads());
}

/* Holds each of two threads until the other has some of the work too. */
static void meet(void)
{
    static atomic_int arrivals;
    record(&team, omp_get_thread_num());
    int arrival = ++arrivals;
    while (arrival % 2 && arrivals == arrival)
        sched_yield();
}

#define PRAGMA(text) _Pragma(#text)
#define LOOP(name, ...)                                                                                      \
    static void step_##name(void)                                                                            \
    {                                                                                                        \
        PRAGMA(omp parallel for num_threads(2) schedule(__VA_ARGS__))                                        \
        for (int i = 0; i < 2; i++)                                                                          \
            meet();                                                                                          \
        print_team(#name, &team);                                                                            \
    }
LOOP(static, static)
LOOP(auto, auto)
LOOP(dynamic, dynamic)
LOOP(guided, guided)
LOOP(runtime, runtime)
LOOP(monotonic_dynamic, monotonic : dynamic)
LOOP(monotonic_guided, monotonic : guided)
LOOP(monotonic_runtime, monotonic : runtime)

static void step_sections(void)
{
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        meet();
#pragma omp section
        meet();
    }
    print_team("sections", &team);
}

#if __GNUC__ >= 9 || defined __clang__
#define HAS_OPENMP_5 1
LOOP(nonmonotonic_runtime, nonmonotonic : runtime)

static void step_reduction(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    {
        record(&team, omp_get_thread_num());
#pragma omp task in_reduction(+ : sum)
        sum += 21;
    }
    REQUIRE(sum == 42);
    print_team("reduction", &team);
}

static void step_league(void)
{
#pragma omp teams num_teams(1) thread_limit(2)
#pragma omp parallel num_threads(2)
    record(&team, omp_get_thread_num());
    print_team("league", &team);
}

static void step_pause(void)
{
    REQUIRE(omp_pause_resource_all(omp_pause_hard) == 0);
}
#else
#define HAS_OPENMP_5 0
#endif

static void step_standard(void)
{
    printf("has_openmp_5 %d\n", HAS_OPENMP_5);
}

/* In the order outer 0 inner 0, outer 0 inner 1, outer 1 inner 0, and so on. */
static void step_nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(atoi(value))
#pragma omp parallel num_threads(2)
    record(&team, 2 * omp_get_ancestor_thread_num(1) + omp_get_thread_num());
    print_team("nested", &team);
}

/* libomp runs such a task on its hidden helpers. */
static void step_offload(void)
{
    int done = 0;
#pragma omp target nowait map(tofrom : done)
    done = 1;
#pragma omp taskwait
    REQUIRE(done);
}

static void *helper(void *name)
{
    print_mask(name);
    return NULL;
}

static int c11_helper(void *name)
{
    print_mask(name);
    return 7;
}

static void run_thread(void *(*routine)(void *), void *argument, const pthread_attr_t *attributes)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, attributes, routine, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void step_helper(void)
{
    run_thread(helper, "helper", NULL);
    thrd_t thread;
    int result = 0;
    REQUIRE(thrd_create(&thread, c11_helper, "c11_helper") == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == 7);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        run_thread(helper, "workers_helper", NULL);
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void step_idler(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, idle, NULL) == 0);
}

static void *other_team(void *unused)
{
    team_of("other", 2);
    return unused;
}

static void step_other(void)
{
    run_thread(other_team, NULL, NULL);
}

static void *cancelled_team(void *unused)
{
    (void)unused;
    atomic_int visits = 0;
    pthread_cancel(pthread_self());
#pragma omp parallel num_threads(2)
    visits++;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    printf("visits %d\n", visits);
    return NULL;
}

static void step_cancelled(void)
{
    run_thread(cancelled_team, NULL, NULL);
}

static void reap(pid_t child)
{
    int status = 1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void step_fork(void)
{
    pid_t child = fork();
    if (child == 0) {
        print_mask("fork");
        if (*value) /* libgomp cannot do this, with or without pagefit */
            team_of("childs_team", omp_get_max_threads());
        _exit(0);
    }
    reap(child);
}

#define SHOW(name) "sed -n 's/^Cpus_allowed_list:./" name " /p' /proc/self/status"
#define SHELL(name) ((char *[]){"sh", "-c", SHOW(name), NULL})

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
#define AFTER_VFORK(call)                                                                                    \
    do {                                                                                                     \
        pid_t child = vfork();                                                                               \
        if (child == 0) {                                                                                    \
            (call);                                                                                          \
            _exit(1);                                                                                        \
        }                                                                                                    \
        reap(child);                                                                                         \
    } while (0)

static void step_vfork(void)
{
    AFTER_VFORK(execve("/bin/sh", SHELL("execve"), environ));
    AFTER_VFORK(execv("/bin/sh", SHELL("execv")));
    AFTER_VFORK(execvp("sh", SHELL("execvp")));
    AFTER_VFORK(execvpe("sh", SHELL("execvpe"), environ));
    AFTER_VFORK(execl("/bin/sh", "sh", "-c", SHOW("execl"), NULL));
    AFTER_VFORK(execlp("sh", "sh", "-c", SHOW("execlp"), NULL));
    AFTER_VFORK(execle("/bin/sh", "sh", "-c", SHOW("'$NAME'"), NULL, (char *[]){"NAME=execle", NULL}));
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static void step_spawn(void)
{
    REQUIRE(system(SHOW("system")) == 0);
    FILE *pipe = popen(SHOW("popen"), "w");
    REQUIRE(pipe && pclose(pipe) == 0);
    pid_t child = 0;
    REQUIRE(posix_spawn(&child, "/bin/sh", NULL, NULL, SHELL("posix_spawn"), environ) == 0);
    reap(child);
    REQUIRE(posix_spawnp(&child, "sh", NULL, NULL, SHELL("posix_spawnp"), environ) == 0);
    reap(child);
    REQUIRE(execv("/no/such/program", SHELL("")) == -1);
}

static void step_exec(void)
{
    REQUIRE(execv("/bin/sh", SHELL("exec")) != -1);
}

static void step_main(void)
{
    print_mask("main");
}

static void step_counts(void)
{
    cpu_set_t sets[8];
    REQUIRE(pthread_getaffinity_np(pthread_self(), sizeof sets, sets) == 0);
    int procs_inside = 0, told_inside = 0;
#pragma omp parallel
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
        procs_inside = omp_get_num_procs();
        told_inside = told_cpus();
    }
    printf("counts %d/%d/%d/%d/%d\n", omp_get_max_threads(), omp_get_num_procs(), procs_inside, told_cpus(),
           CPU_COUNT_S(sizeof sets, sets));
    printf("told_inside %d\n", told_inside);
}

static cpu_set_t chosen_cpu(void)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(atoi(value), &set);
    return set;
}

static void step_own(void)
{
    cpu_set_t set = chosen_cpu();
    REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
}

/* As libnuma does it. */
static void step_own_raw(void)
{
    cpu_set_t set = chosen_cpu();
    REQUIRE(syscall(SYS_sched_setaffinity, 0, sizeof set, &set) == 0);
}

static void step_own_worker(void)
{
    cpu_set_t set = chosen_cpu();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        REQUIRE(pthread_setaffinity_np(pthread_self(), sizeof set, &set) == 0);
}

static void step_own_helper(void)
{
    cpu_set_t set = chosen_cpu();
    pthread_attr_t attributes;
    REQUIRE(pthread_attr_init(&attributes) == 0 &&
            pthread_attr_setaffinity_np(&attributes, sizeof set, &set) == 0);
    run_thread(helper, "own_helper", &attributes);
    pthread_attr_destroy(&attributes);
}

/* As hwloc does it while it reads the machine. */
static void step_visit(void)
{
    cpu_set_t before[8];
    REQUIRE(sched_getaffinity(0, sizeof before, before) == 0);
    step_own();
    REQUIRE(sched_setaffinity(0, sizeof before, before) == 0);
}

static void step_repeat(void)
{
    atomic_int visits = 0;
    for (int i = 0; i < atoi(value); i++) {
#pragma omp parallel num_threads(2)
        visits++;
#pragma omp parallel num_threads(1)
        visits++;
    }
    REQUIRE(visits == 3 * atoi(value));
}

static void step_load(void)
{
    REQUIRE(dlopen(value, RTLD_NOW));
}

/* Stays alive until the file exists, so that other ranks can see this one. */
static void step_await(void)
{
    while (access(value, F_OK) != 0)
        usleep(100000);
}

static void step_maps(void)
{
    char command[64];
    snprintf(command, sizeof command, "cat /proc/%d/maps; env", (int)getpid());
    REQUIRE(system(command) == 0);
}

int main(int argc, char **argv)
{
#define STEP(name) {#name, step_##name},
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {
        /* clang-format off */
        STEP(team) STEP(static) STEP(auto) STEP(dynamic) STEP(guided) STEP(runtime) STEP(monotonic_dynamic)
        STEP(monotonic_guided) STEP(monotonic_runtime) STEP(sections) STEP(standard)
        STEP(nested) STEP(offload) STEP(helper) STEP(idler) STEP(other) STEP(fork) STEP(vfork)
        STEP(spawn) STEP(exec) STEP(main) STEP(counts) STEP(own) STEP(own_raw) STEP(own_worker) STEP(own_helper)
        STEP(visit) STEP(repeat) STEP(load) STEP(await) STEP(maps) STEP(cancelled)
#if HAS_OPENMP_5
        STEP(nonmonotonic_runtime) STEP(reduction) STEP(league) STEP(pause)
#endif
        /* clang-format on */
    };
    for (int i = 1; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        value = equals ? equals + 1 : "";
        if (equals)
            *equals = '\0';
        size_t found = 0;
        while (strcmp(steps[found].name, argv[i]) != 0)
            REQUIRE(++found < sizeof steps / sizeof *steps);
        steps[found].take();
    }
    return 0;
}
