#include "gomp_runtime.h"

#include "next.h"

#include "job/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The objects whose regions this thread started last. */
enum { REMEMBERED = 8 };
static PF_THREAD_LOCAL struct {
    struct user {
        uintptr_t start, size;
        const struct pf_gomp_runtime *runtime;
    } users[REMEMBERED];
    unsigned closes, oldest;
} memory;

static atomic_uint closes;
static const struct pf_gomp_runtime *_Atomic runtimes;

void pf_gomp_forget_users(void)
{
    closes++;
}

static bool is_runtime(const struct pf_module *object)
{
    return pf_module_symbol(object, "GOMP_parallel_end") && pf_module_symbol(object, "omp_get_thread_num");
}

/* In the global scope, a profiler may wrap some of the runtime's functions. */
static void *function_of(const struct pf_gomp_runtime *runtime, const char *name)
{
    return runtime->is_global ? pf_next_symbol(name) : pf_module_symbol(&runtime->object, name);
}

static const struct pf_gomp_runtime *describe(const struct pf_module *object, bool is_global)
{
    struct pf_gomp_runtime found;
    memset(&found, 0, sizeof found);
    found.object = *object;
    found.is_global = is_global;
    found.thread_num = function_of(&found, "omp_get_thread_num");
    found.num_threads = function_of(&found, "omp_get_num_threads");
    found.max_threads = function_of(&found, "omp_get_max_threads");
#define LOOK_UP(name) found.name = function_of(&found, "GOMP_" #name);
    PF_GOMP_ENTRIES(LOOK_UP)
    found.passes = !pf_is_active() || pf_module_symbol(object, "__kmpc_fork_call");
    for (const struct pf_gomp_runtime *known = runtimes; known; known = known->next)
        if (memcmp(known, &found, offsetof(struct pf_gomp_runtime, next)) == 0)
            return known;

    struct pf_gomp_runtime *runtime = malloc(sizeof *runtime);
    if (!runtime)
        pf_die("out of memory while starting an OpenMP team");
    memcpy(runtime, &found, sizeof found);
    runtime->next = runtimes;
    while (!atomic_compare_exchange_weak(&runtimes, &runtime->next, runtime))
        ;
    return runtime;
}

/* In rising order of weight. What the object has bound already decides, for the global scope may have gained
 * another runtime since. If it has bound nothing yet, the loader's order does. Generated code is in no
 * object, and has to make do with any. */
enum tie { NO_RUNTIME, LOADED, NEEDED, GLOBAL, BOUND };

struct search {
    const struct pf_module *user;
    const void *import;
    struct pf_module best;
    enum tie tie;
    const void *first_global; /* its dynamic section */
};

static bool consider(const struct pf_module *object, void *context)
{
    struct search *search = context;
    if (!is_runtime(object))
        return true;
    if (!search->first_global && pf_module_is_global(object))
        search->first_global = object->dynamic;
    enum tie tie = pf_module_holds(object, search->import)   ? BOUND
                   : search->first_global == object->dynamic ? GLOBAL
                   : pf_module_needs(search->user, object)   ? NEEDED
                                                             : LOADED;
    if (tie > search->tie) {
        search->best = *object;
        search->tie = tie;
    }
    return tie != BOUND && (tie != GLOBAL || search->import);
}

static const struct pf_gomp_runtime *find(const struct pf_module *user)
{
    struct search search = {.user = user, .import = pf_module_openmp_import(user)};
    pf_modules_each(consider, &search);
    return search.tie ? describe(&search.best, search.first_global == search.best.dynamic) : NULL;
}

__attribute__((noinline)) static const struct pf_gomp_runtime *find_and_remember(const void *body,
                                                                                 unsigned now)
{
    int saved = errno;
    struct pf_module user;
    pf_module_at(body, &user);
    const struct pf_gomp_runtime *runtime = find(&user);
    if (!runtime)
        pf_die("%s starts an OpenMP team, but no OpenMP runtime is loaded",
               user.path[0] ? user.path : "the program");
    if (memory.closes != now)
        memory = (__typeof__(memory)){.closes = now};
    memory.users[memory.oldest++ % REMEMBERED] =
        user.end ? (struct user){user.start, user.end - user.start, runtime}
                 : (struct user){(uintptr_t)body, 1, runtime};
    errno = saved;
    return runtime;
}

const struct pf_gomp_runtime *pf_gomp_runtime_of(const void *body)
{
    unsigned now = atomic_load_explicit(&closes, memory_order_relaxed);
    for (size_t i = 0; i < REMEMBERED && memory.closes == now; i++)
        if ((uintptr_t)body - memory.users[i].start < memory.users[i].size)
            return memory.users[i].runtime;
    return find_and_remember(body, now);
}
