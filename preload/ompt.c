/* LLVM's and Intel's runtimes announce their teams through OMPT, the tool interface of OpenMP 5. A process
 * has one tool, so the shim takes the part only when the user has given it to no other. */
#include "next.h"

#include "bind/teams.h"
#include "job/settings.h"
#include "numa/migration.h"

#include <stdlib.h>

/* The little that is needed of omp-tools.h, which gcc does not ship. The specification fixes the values. */
enum { OMPT_PARALLEL_BEGIN = 3, OMPT_PARALLEL_END = 4, OMPT_IMPLICIT_TASK = 7 };
enum { OMPT_SCOPE_BEGIN = 1, OMPT_TASK_INITIAL = 1, OMPT_PARALLEL_LEAGUE = 0x40000000 };

typedef union {
    uint64_t value;
    void *pointer;
} ompt_data;

struct ompt_tool {
    int (*initialize)(void *(*look_up)(const char *name), int initial_device, ompt_data *tool);
    void (*finalize)(ompt_data *tool);
    ompt_data data;
};

typedef struct ompt_tool *start_function(unsigned version, const char *runtime);
PF_EXPORT start_function ompt_start_tool;

/* The value that a region carries to its threads. */
enum { REGION_OTHER, REGION_LEADING, REGION_IGNORED };

/* After a league begins, libomp announces a region of its own making around the program's. */
static PF_THREAD_LOCAL bool has_begun_league;

static void on_parallel_begin(ompt_data *task, const void *frame, ompt_data *region, unsigned team_size,
                              int flags, const void *code)
{
    (void)task, (void)frame;
    bool leading = pf_team_begin(team_size), is_league = flags & OMPT_PARALLEL_LEAGUE;
    if (leading)
        pf_migration_before_region(code);
    region->value = is_league || has_begun_league ? REGION_IGNORED : leading ? REGION_LEADING : REGION_OTHER;
    has_begun_league = is_league;
}

static void on_parallel_end(ompt_data *region, ompt_data *task, int flags, const void *code)
{
    (void)region, (void)task, (void)flags, (void)code;
    has_begun_league = false;
    pf_team_end();
}

static void on_implicit_task(int endpoint, ompt_data *region, ompt_data *task, unsigned team_size,
                             unsigned index, int flags)
{
    (void)task;
    if (endpoint != OMPT_SCOPE_BEGIN)
        return;
    /* An initial task is a thread's first sight of the runtime, or the head of one team of a league. */
    if (flags & OMPT_TASK_INITIAL)
        pf_team_unpin();
    else if (region && region->value != REGION_IGNORED)
        pf_team_join(region->value == REGION_LEADING, index, team_size);
}

static int initialize(void *(*look_up)(const char *name), int initial_device, ompt_data *tool)
{
    (void)initial_device, (void)tool;
    int (*set_callback)(int event, void *callback) = look_up("ompt_set_callback");
    if (!set_callback)
        return 0;
    set_callback(OMPT_PARALLEL_BEGIN, on_parallel_begin);
    set_callback(OMPT_PARALLEL_END, on_parallel_end);
    set_callback(OMPT_IMPLICIT_TASK, on_implicit_task);
    pf_team_set_ompt_active(true);
    return 1;
}

/* After omp_pause_hard the runtime starts afresh without a tool, and takes this thread's mask for the whole
 * machine. */
static void finalize(ompt_data *tool)
{
    (void)tool;
    pf_team_set_ompt_active(false);
    pf_team_unpin();
}

/* A tool that came by dlopen together with the runtime is outside the global scope. */
static bool find_local_tool(const struct pf_module *object, void *found)
{
    bool is_tool =
        !pf_module_holds(object, initialize) && pf_openmp_family_of(object->path) == PF_OPENMP_NONE;
    return !(*(start_function **)found = is_tool ? pf_module_symbol(object, "ompt_start_tool") : NULL);
}

struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool own_tool = {.initialize = initialize, .finalize = finalize};
    /* The runtime is about to take this thread's mask for the whole machine. */
    pf_team_unpin();
    start_function *next = pf_next_symbol("ompt_start_tool");
    if (!next)
        pf_modules_each(find_local_tool, &next);
    struct ompt_tool *other = next ? next(version, runtime) : NULL;
    /* After this call the runtime tries these libraries. */
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    bool others_follow = libraries && *libraries;
    return other || others_follow || !pf_is_active() ? other : &own_tool;
}
