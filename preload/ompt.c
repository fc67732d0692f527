/* LLVM's and Intel's runtimes announce their teams through OMPT, the tool interface of OpenMP 5. A process
 * has one tool, so the shim starts the user's tool itself, and passes on the events that both want. */
#include "ompt.h"

#include "next.h"

#include "base/parse.h"
#include "base/text.h"
#include "bind/teams.h"
#include "job/settings.h"
#include "numa/migration.h"
#include "os/openmp.h"
#include "os/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The little that is needed of omp-tools.h, which gcc does not ship. The specification fixes the values. */
enum { OMPT_PARALLEL_BEGIN = 3, OMPT_PARALLEL_END = 4, OMPT_IMPLICIT_TASK = 7, OMPT_EVENTS = 64 };
enum { OMPT_SCOPE_BEGIN = 1, OMPT_TASK_INITIAL = 1, OMPT_PARALLEL_LEAGUE = 0x40000000 };

typedef union {
    uint64_t value;
    void *pointer;
} ompt_data;

typedef void *look_up_function(const char *name);

struct ompt_tool {
    int (*initialize)(look_up_function *look_up, int initial_device, ompt_data *tool);
    void (*finalize)(ompt_data *tool);
    ompt_data data;
};

typedef struct ompt_tool *start_function(unsigned version, const char *runtime);
PF_EXPORT start_function ompt_start_tool;

/* Python's wheels may bring several runtimes. */
enum { MOST_RUNTIMES = 8 };
static atomic_uint runtimes;

/* The user's tool, and its runtime's functions. The values that regions and tasks carry are its own. */
static struct {
    struct ompt_tool *tool;
    void *_Atomic callbacks[OMPT_EVENTS];
    look_up_function *look_up;
    int (*set_callback)(int event, void *callback);
    int (*get_callback)(int event, void **callback);
} other;

enum region_kind { REGION_OTHER, REGION_LEADING, REGION_IGNORED };

/* Of the region that this thread began last. After a league begins, libomp announces a region of its own
 * making around the program's. */
static PF_THREAD_LOCAL enum region_kind begun;
static PF_THREAD_LOCAL bool has_begun_league;

/* Workers know the leading region by the address of its value, which stays the same while the team does. Its
 * first thread learns that address only after it has woken them. */
static struct {
    _Alignas(128) const ompt_data *_Atomic region;
    _Alignas(128) atomic_bool is_starting;
} leading;

#define PASS_ON(event, function, ...)                                                                        \
    do {                                                                                                     \
        __typeof__(&(function)) callback = other.callbacks[event];                                           \
        if (callback)                                                                                        \
            callback(__VA_ARGS__);                                                                           \
    } while (0)

static void on_parallel_begin(ompt_data *task, const void *frame, ompt_data *region, unsigned team_size,
                              int flags, const void *code)
{
    bool leads = pf_team_begin(team_size), is_league = flags & OMPT_PARALLEL_LEAGUE;
    if (leads)
        pf_migration_before_region(code);
    begun = is_league || has_begun_league ? REGION_IGNORED : leads ? REGION_LEADING : REGION_OTHER;
    has_begun_league = is_league;
    if (begun == REGION_LEADING)
        atomic_store_explicit(&leading.is_starting, true, memory_order_release);
    PASS_ON(OMPT_PARALLEL_BEGIN, on_parallel_begin, task, frame, region, team_size, flags, code);
}

static void on_parallel_end(ompt_data *region, ompt_data *task, int flags, const void *code)
{
    PASS_ON(OMPT_PARALLEL_END, on_parallel_end, region, task, flags, code);
    has_begun_league = false;
    pf_team_end();
}

static enum region_kind workers_region(const ompt_data *region)
{
    enum { MOST_TURNS = 1000 };
    for (unsigned turn = 0; region != leading.region && leading.is_starting && turn < MOST_TURNS; turn++)
        pf_os_yield(turn);
    return region == leading.region ? REGION_LEADING : REGION_OTHER;
}

static enum region_kind own_region(const ompt_data *region, unsigned team_size)
{
    bool leads = begun == REGION_LEADING;
    if (team_size > 1 && (leading.region == region) != leads)
        leading.region = leads ? region : NULL;
    if (leads)
        atomic_store_explicit(&leading.is_starting, false, memory_order_release);
    return begun;
}

static void on_implicit_task(int endpoint, ompt_data *region, ompt_data *task, unsigned team_size,
                             unsigned index, int flags)
{
    /* An initial task is a thread's first sight of the runtime, or the head of one team of a league. */
    if (endpoint == OMPT_SCOPE_BEGIN && (flags & OMPT_TASK_INITIAL)) {
        pf_team_unpin();
    } else if (endpoint == OMPT_SCOPE_BEGIN) {
        enum region_kind kind = index ? workers_region(region) : own_region(region, team_size);
        if (kind != REGION_IGNORED)
            pf_team_join(kind == REGION_LEADING, index, team_size);
    }
    PASS_ON(OMPT_IMPLICIT_TASK, on_implicit_task, endpoint, region, task, team_size, index, flags);
}

static void *own_callback(int event)
{
    return event == OMPT_PARALLEL_BEGIN  ? (void *)on_parallel_begin
           : event == OMPT_PARALLEL_END  ? (void *)on_parallel_end
           : event == OMPT_IMPLICIT_TASK ? (void *)on_implicit_task
                                         : NULL;
}

static int set_others_callback(int event, void *callback)
{
    if (event >= 0 && event < OMPT_EVENTS)
        other.callbacks[event] = callback;
    return other.set_callback(event, own_callback(event) ? own_callback(event) : callback);
}

static int get_others_callback(int event, void **callback)
{
    if (!own_callback(event))
        return other.get_callback(event, callback);
    *callback = other.callbacks[event];
    return *callback != NULL;
}

static void *look_up_for_other(const char *name)
{
    if (strcmp(name, "ompt_set_callback") == 0)
        return set_others_callback;
    return strcmp(name, "ompt_get_callback") == 0 ? (void *)get_others_callback : other.look_up(name);
}

static void initialize_other(look_up_function *look_up, int initial_device)
{
    other.look_up = look_up;
    other.set_callback = look_up("ompt_set_callback");
    other.get_callback = look_up("ompt_get_callback");
    if (other.tool->initialize(look_up_for_other, initial_device, &other.tool->data))
        return;
    other.tool = NULL;
    for (int event = 0; event < OMPT_EVENTS; event++)
        if (other.callbacks[event])
            set_others_callback(event, NULL);
}

static int initialize(look_up_function *look_up, int initial_device, ompt_data *tool)
{
    int (*set_callback)(int event, void *callback) = look_up("ompt_set_callback");
    if (!set_callback)
        return 0;
    for (int event = 0; event < OMPT_EVENTS; event++)
        if (own_callback(event))
            set_callback(event, own_callback(event));
    if (other.tool && !tool->value)
        initialize_other(look_up, initial_device);
    pf_team_set_ompt_active(true);
    return 1;
}

/* After omp_pause_hard the runtime starts afresh without a tool, and takes this thread's mask for the whole
 * machine. */
static void finalize(ompt_data *tool)
{
    if (other.tool && !tool->value && other.tool->finalize)
        other.tool->finalize(&other.tool->data);
    pf_team_set_ompt_active(false);
    pf_team_unpin();
}

/* Wherever it is: before the shim, after it, or outside the global scope. A runtime, and a program with one
 * inside, has a stand-in that only asks the next. */
static bool find_tool(const struct pf_module *object, void *found)
{
    bool is_tool =
        !pf_module_holds(object, initialize) && pf_openmp_family_of(object->path) == PF_OPENMP_NONE;
    return !(*(start_function **)found = is_tool ? pf_module_symbol(object, "ompt_start_tool") : NULL);
}

/* The runtime would try these only if we declined. */
static struct ompt_tool *start_listed_tool(unsigned version, const char *name)
{
    struct ompt_tool *tool = NULL;
    char path[PATH_MAX];
    for (struct pf_slice rest = pf_slice_of(getenv("OMP_TOOL_LIBRARIES")), item;
         !tool && pf_slice_split(&rest, ":", &item);) {
        pf_format(path, sizeof path, "%.*s", PF_SLICE_ARGS(item));
        void *library = item.length ? dlopen(path, RTLD_LAZY) : NULL;
        start_function *start = library ? dlsym(library, "ompt_start_tool") : NULL;
        if (!(tool = start ? start(version, name) : NULL) && library)
            dlclose(library);
    }
    return tool;
}

static struct ompt_tool *start_tool(unsigned version, const char *name)
{
    static struct ompt_tool own_tools[MOST_RUNTIMES];
    static PF_THREAD_LOCAL bool is_asking;
    /* A stand-in, or a tool that chains others, has come back here. */
    if (is_asking) {
        start_function *next = pf_next_symbol("ompt_start_tool");
        return next ? next(version, name) : NULL;
    }
    pf_openmp_seen_at(name);
    /* The runtime is about to take this thread's mask for the whole machine. */
    pf_team_unpin();
    start_function *start = NULL;
    pf_modules_each(find_tool, &start);
    is_asking = true;
    struct ompt_tool *tool = start ? start(version, name) : NULL;
    if (!tool && pf_is_active())
        tool = start_listed_tool(version, name);
    is_asking = false;
    /* Events are passed on for the first runtime only, since they do not say whose they are. */
    unsigned number = runtimes++;
    if (!pf_is_active() || number >= MOST_RUNTIMES || (number && (tool || other.tool)))
        return tool;
    other.tool = tool;
    own_tools[number] = (struct ompt_tool){initialize, finalize, {number}};
    return &own_tools[number];
}

struct ompt_tool *ompt_start_tool(unsigned version, const char *name)
{
    return start_tool(version, name);
}

static bool redirect(const struct pf_module *object, void *unused)
{
    (void)unused;
    if (pf_openmp_family_of(object->path) == PF_OPENMP_LLVM)
        pf_library_redirect_call(object, "ompt_start_tool", start_tool);
    return true;
}

void pf_ompt_get_in_front(void)
{
    struct pf_module first;
    if (pf_is_active() && !runtimes && pf_module_at(pf_global_symbol("ompt_start_tool"), &first) &&
        !pf_module_holds(&first, initialize))
        pf_modules_each(redirect, NULL);
}
