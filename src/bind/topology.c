#include "bind/topology.h"

#include "base/library.h"

#include <errno.h>
#include <hwloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HAS_CPU_KINDS (HWLOC_API_VERSION >= 0x20400)
#if HAS_CPU_KINDS
#define KIND_SYMBOLS(X) X(hwloc_cpukinds_get_nr) X(hwloc_cpukinds_get_by_cpuset) X(hwloc_cpukinds_get_info)
#else
#define KIND_SYMBOLS(X)
#endif

/* clang-format off */
#define SYMBOLS(X)                                                                                           \
    X(hwloc_topology_init) X(hwloc_topology_set_components) X(hwloc_topology_load) X(hwloc_topology_destroy) \
    X(hwloc_topology_is_thissystem) X(hwloc_get_type_depth) X(hwloc_get_nbobjs_by_depth)                     \
    X(hwloc_get_obj_by_depth) X(hwloc_bitmap_first) KIND_SYMBOLS(X)
/* clang-format on */

struct hwloc {
    SYMBOLS(PF_LIBRARY_POINTER)
};

/* The plugins find GPUs and PCI devices, and bring in a dozen libraries to do it. Only a variable keeps them
 * out. setenv would leave it to the program's children, and could free the array under another thread's
 * getenv; so a copy of the environment stands in for one call, and is never freed. */
static int init_without_plugins(const struct hwloc *hwloc, hwloc_topology_t *machine)
{
    static char setting[] = "HWLOC_PLUGINS_PATH=/dev/null";
    char **original = environ;
    size_t count = 0;
    while (original && original[count])
        count++;
    char **copy = pf_env_get(original, "HWLOC_PLUGINS_PATH") ? NULL : calloc(count + 2, sizeof *copy);
    if (!copy)
        return hwloc->hwloc_topology_init(machine);
    for (size_t i = 0; i < count; i++)
        copy[i] = original[i];
    copy[count] = setting;
    environ = copy;
    int result = hwloc->hwloc_topology_init(machine);
    if (environ == copy && (!count || memcmp(copy, original, count * sizeof *copy) == 0))
        environ = original;
    else /* another thread changed a variable meanwhile */
        unsetenv("HWLOC_PLUGINS_PATH");
    return result;
}

#if HAS_CPU_KINDS
/* The top frequency of a kind of core, or 0. */
static uint64_t kind_mhz(const struct hwloc *hwloc, hwloc_topology_t machine, int kind, int *efficiency)
{
    unsigned count = 0;
    uint64_t mhz = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc->hwloc_cpukinds_get_info(machine, (unsigned)kind, NULL, efficiency, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, "FrequencyMaxMHz") == 0)
            pf_parse_uint(pf_slice_of(infos[i].value), &mhz);
    return mhz;
}

/* hwloc lists kinds from the slowest to the fastest. Cores of one design that boost a little differently are
 * kinds of their own there, but not worth crowding a cache for. */
static unsigned slowness_of(const struct hwloc *hwloc, hwloc_topology_t machine, hwloc_obj_t pu)
{
    int fastest = hwloc->hwloc_cpukinds_get_nr(machine, 0) - 1, efficiency = -1;
    int kind = fastest > 0 ? hwloc->hwloc_cpukinds_get_by_cpuset(machine, pu->cpuset, 0) : -1;
    if (kind < 0)
        return 0;
    uint64_t best = kind_mhz(hwloc, machine, fastest, NULL),
             mhz = kind_mhz(hwloc, machine, kind, &efficiency);
    bool nearly_as_fast = mhz < best && mhz * 10 >= best * 9;
    return efficiency < 0 || nearly_as_fast ? 0 : (unsigned)(fastest - kind);
}
#else
#define slowness_of(hwloc, machine, pu) 0
#endif

/* The object that holds `pu` at each level. A level that the machine lacks is NULL, and so one group. */
static void find_holders(hwloc_obj_t pu, hwloc_obj_t holders[PF_LEVEL_COUNT])
{
    static const hwloc_obj_type_t types[PF_LEVEL_COUNT] = {
        HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_CORE};
    holders[PF_LEVEL_CORE] = pu;
    for (hwloc_obj_t object = pu; object; object = object->parent) {
        for (int level = 0; level < PF_LEVEL_COUNT; level++)
            if (object->type == types[level])
                holders[level] = object;
        if (!holders[PF_LEVEL_NODE])
            holders[PF_LEVEL_NODE] = object->memory_first_child;
    }
}

static int flatten(const struct hwloc *hwloc, hwloc_topology_t machine, struct pf_topology **out)
{
    int depth = hwloc->hwloc_get_type_depth(machine, HWLOC_OBJ_PU);
    unsigned count = hwloc->hwloc_get_nbobjs_by_depth(machine, depth);
    struct pf_topology *topology = calloc(1, sizeof *topology + count * sizeof(struct pf_cpu));
    if (!topology)
        return -ENOMEM;
    topology->is_this_machine = hwloc->hwloc_topology_is_thissystem(machine);
    hwloc_obj_t before[PF_LEVEL_COUNT] = {0};
    for (unsigned i = 0; i < count; i++) {
        hwloc_obj_t pu = hwloc->hwloc_get_obj_by_depth(machine, depth, i), holders[PF_LEVEL_COUNT] = {0};
        if (pu->os_index >= PF_MAX_CPUS)
            continue;
        find_holders(pu, holders);
        struct pf_cpu *cpu = &topology->cpus[topology->count];
        cpu->number = (int)pu->os_index;
        cpu->node = holders[PF_LEVEL_NODE] ? hwloc->hwloc_bitmap_first(holders[PF_LEVEL_NODE]->nodeset) : 0;
        cpu->slowness = slowness_of(hwloc, machine, pu);
        for (int level = 0; topology->count && level < PF_LEVEL_COUNT; level++)
            cpu->group[level] = cpu[-1].group[level] + (holders[level] != before[level]);
        memcpy(before, holders, sizeof before);
        topology->count++;
    }
    *out = topology;
    return 0;
}

int pf_topology_load(struct pf_topology **out)
{
    static const char *const files[] = {"libhwloc.so.15", "libhwloc.so", NULL};
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    struct hwloc hwloc;
    if (pf_library_load(files, names, &hwloc) != 0)
        return -ENOTSUP;
    int saved = errno, error = -EIO, cancel_state = 0;
    hwloc_topology_t machine = NULL;
    /* hwloc reads files, but the start of a parallel region is no cancellation point. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (init_without_plugins(&hwloc, &machine) == 0) {
        /* This one component moves the caller to every CPU in turn, and adds nothing that we use. */
        hwloc.hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        if (hwloc.hwloc_topology_load(machine) == 0)
            error = flatten(&hwloc, machine, out);
        hwloc.hwloc_topology_destroy(machine);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved;
    return error;
}

void pf_topology_cpus(const struct pf_topology *topology, struct pf_cpuset *out)
{
    *out = (struct pf_cpuset){0};
    for (size_t i = 0; i < topology->count; i++)
        pf_cpuset_add(out, (unsigned)topology->cpus[i].number);
}

const char *pf_topology_trouble(int error)
{
    if (error == -ENOTSUP)
        return "hwloc (libhwloc.so.15) could not be loaded";
    if (error == -ECHILD)
        return "no process could be started for hwloc";
    return error == -ENOMEM ? "memory ran out" : "hwloc could not describe this job's CPUs";
}
