/* The dynamic loader, stdio and floating point are the program's alone. */
#include "exercise.h"

#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <malloc.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

typedef void *exchange_function(void *given, size_t size);

static exchange_function *deeply_bound(void)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_LAZY | RTLD_DEEPBIND);
    REQUIRE(plugin);
    return dlsym(plugin, "plugin_exchange");
}

static void deep_binding(void)
{
    exchange_function *exchange = deeply_bound();
    for (size_t size = 10; size < 100 * MIB; size *= 7)
        free(exchange(filled(size), size));
}

static void deep_pages(void)
{
    char *block = memset(deeply_bound()(NULL, 64 * MIB), 1, 64 * MIB);
    show_view(view_range(block, 64 * MIB));
}

static void libcs_handle(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    void *(*its_malloc)(size_t) = dlsym(libc, "malloc");
    void *(*its_realloc)(void *, size_t) = dlsym(libc, "realloc");
    void (*its_free)(void *) = dlsym(libc, "free"), (*second_free)(void *) = dlsym(libc, "__libc_free");
    size_t (*its_size)(void *) = dlsym(libc, "malloc_usable_size");
    for (size_t size = 10; size < 100 * MIB; size *= 7) {
        free(its_malloc(size));
        second_free(filled(size));
        char *block = its_realloc(filled(size), 2 * size);
        REQUIRE(block && block[size - 1] == 1 && its_size(block) >= 2 * size);
        its_free(block);
    }
}

static sem_t is_holding, may_let_go;
static bool holds_in_constructor;

static int hold(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    sem_post(&is_holding);
    while (sem_wait(&may_let_go) != 0)
        continue;
    return 1;
}

void in_plugins_constructor(void);

void in_plugins_constructor(void)
{
    if (holds_in_constructor)
        dl_iterate_phdr(hold, NULL);
}

static void *open_plugin(void *unused)
{
    REQUIRE(dlopen(getenv("PLUGIN"), RTLD_NOW));
    return unused;
}

/* Until the end, another thread has both of the loader's locks. */
static void beside_loader(void (*work)(void))
{
    pthread_t holder;
    alarm(60);
    holds_in_constructor = true;
    REQUIRE(pthread_create(&holder, NULL, open_plugin, NULL) == 0 && sem_wait(&is_holding) == 0);
    work();
    REQUIRE(sem_post(&may_let_go) == 0 && pthread_join(holder, NULL) == 0);
}

static void do_everything(void)
{
    cpu_set_t mask;
    employ_worker();
    REQUIRE(team_size() == 2 && sched_getaffinity(0, sizeof mask, &mask) == 0);
    run_thread();
    REQUIRE(system("true") == 0);
    malloc_trim(0);
}

static void locked_loader(void)
{
    beside_loader(do_everything);
}

static void do_everything_in_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(50);
        do_everything();
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

static void fork_beside_loader(void)
{
    beside_loader(do_everything_in_child);
}

static atomic_bool is_over;

static void *fail_to_open(void *unused)
{
    while (!is_over)
        REQUIRE(!dlopen(getenv("BROKEN_PLUGIN"), RTLD_NOW));
    return unused;
}

static void *first_region(void *unused)
{
    static atomic_int regions;
#pragma omp parallel num_threads(1)
    regions++;
    return unused;
}

/* The loader maps and unmaps that library each time, with no call of dlclose. */
static void beside_failing_dlopen(void)
{
    pthread_t opener, thread;
    REQUIRE(pthread_create(&opener, NULL, fail_to_open, NULL) == 0);
    for (time_t end = time(NULL) + 2; time(NULL) < end;)
        REQUIRE(pthread_create(&thread, NULL, first_region, NULL) == 0 && pthread_join(thread, NULL) == 0);
    is_over = true;
    pthread_join(opener, NULL);
}

static void pending_dlerror(void)
{
    REQUIRE(!dlopen("./missing.so", RTLD_NOW));
    do_everything();
    const char *error = dlerror();
    REQUIRE(error && strstr(error, "missing.so"));
}

/* The traps stay on through exit. Not every CPU has them. */
static void floating_point(void)
{
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0 && fesetround(FE_UPWARD) == 0);
    feenableexcept(FE_ALL_EXCEPT);
    do_everything();
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetround() == FE_UPWARD);
}

static void own_stdout(void)
{
    fclose(stdout);
    stdout = stderr = fopen("/dev/null", "w");
    fclose(stdout);
    for (size_t size = 16; size < 1024; size += 16)
        memset(filled(size), 'x', size);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(deep_binding),          CASE(deep_pages),
                                             CASE(libcs_handle),          CASE(locked_loader),
                                             CASE(fork_beside_loader),    CASE(pending_dlerror),
                                             CASE(floating_point),        CASE(own_stdout),
                                             CASE(beside_failing_dlopen), {0}};
    sem_init(&is_holding, 0, 0);
    sem_init(&may_let_go, 0, 0);
    return run_case(cases, argc, argv);
}
