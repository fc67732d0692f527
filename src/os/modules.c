#include "os/modules.h"

#include "base/parse.h"
#include "os/dynamic.h"
#include "os/process.h"
#include "os/worker.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

static atomic_uint walking, unloading;
static PF_THREAD_LOCAL volatile unsigned own_unloads;
static const struct link_map *last_at_start;
static bool lock_may_be_stuck;

/* The first members of glibc's _rtld_global, unchanged since 2.4. They are trusted only if both lists start
 * with the main program. */
static const struct loader_state {
    const struct link_map *loaded;
    unsigned loaded_count;
    const struct {
        const struct link_map *const *objects;
        unsigned count;
    } * global_scope;
} * loader;

struct pf_module pf_module_of(const struct dl_phdr_info *info)
{
    struct pf_module object = {.start = UINTPTR_MAX, .bias = info->dlpi_addr, .path = info->dlpi_name};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (const void *)start;
        if (segment->p_type == PT_LOAD) {
            object.start = pf_min(object.start, start);
            object.end = pf_max(object.end, start + segment->p_memsz);
        }
    }
    return object;
}

struct pf_module pf_module_program(void)
{
    return pf_module_of(&(struct dl_phdr_info){.dlpi_addr = _r_debug.r_map ? _r_debug.r_map->l_addr : 0,
                                               .dlpi_name = "",
                                               .dlpi_phdr = (const void *)getauxval(AT_PHDR),
                                               .dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM)});
}

/* The link map has no program headers. Linkers put the code below the dynamic section, so that serves as its
 * end. */
static struct pf_module describe(const struct link_map *map)
{
    if (!map->l_prev)
        return pf_module_program();
    return (struct pf_module){map->l_addr, (uintptr_t)map->l_ld, map->l_addr, map->l_name, map->l_ld};
}

struct walk {
    pf_module_visitor *visit;
    void *context;
};

/* Visits the objects from `map` to `last`. Returns false if the visitor stopped the walk. */
static bool walk_between(const struct link_map *map, const struct link_map *last, const struct walk *walk)
{
    for (; map; map = map == last ? NULL : map->l_next) {
        struct pf_module object = describe(map);
        if (!walk->visit(&object, walk->context))
            return false;
    }
    return true;
}

static int walk_later_ones(struct dl_phdr_info *unused, size_t size, void *walk)
{
    (void)unused, (void)size;
    walk_between(last_at_start->l_next, NULL, walk);
    return 1;
}

/* Objects loaded at start-up are never freed. Later ones are freed by dlclose and by a failing dlopen, so
 * reading them needs the link map's lock. The worker and a forked child avoid that lock, unless another
 * thread is in dlclose. */
void pf_modules_each(pf_module_visitor *visit, void *context)
{
    struct walk walk = {visit, context};
    if (!walk_between(_r_debug.r_map, last_at_start, &walk) || !last_at_start || !last_at_start->l_next)
        return;
    walking++;
    bool goes_without = (lock_may_be_stuck || pf_in_worker()) && unloading == own_unloads;
    if (goes_without)
        walk_later_ones(NULL, 0, &walk);
    walking--;
    if (!goes_without)
        dl_iterate_phdr(walk_later_ones, &walk);
}

void pf_modules_before_unload(void)
{
    own_unloads++;
    unloading++;
    for (unsigned turn = 0; walking; turn++)
        pf_os_yield(turn);
}

void pf_modules_after_unload(void)
{
    unloading--;
    own_unloads--;
}

void pf_modules_after_fork_in_child(void)
{
    lock_may_be_stuck = true;
    walking = 0;
    unloading = own_unloads;
}

static struct pf_module loader_module(void)
{
    const struct link_map *map = _r_debug.r_map;
    while (map && map->l_addr != _r_debug.r_ldbase)
        map = map->l_next;
    return map ? describe(map) : (struct pf_module){0};
}

char **pf_modules_arguments(void)
{
    struct pf_module object = loader_module();
    char ***arguments = pf_module_symbol(&object, "_dl_argv");
    return arguments ? *arguments : NULL;
}

void pf_modules_start(void)
{
    struct pf_module object = loader_module();
    const struct loader_state *found = pf_module_symbol(&object, "_rtld_global");
    const struct link_map *map = _r_debug.r_map;
    while (map && map->l_next)
        map = map->l_next;
    if (found && found->loaded == _r_debug.r_map && found->global_scope &&
        found->global_scope->objects[0] == _r_debug.r_map)
        loader = found;
    last_at_start = map;
}

bool pf_module_is_global(const struct pf_module *object)
{
    if (!last_at_start)
        return true;
    const struct link_map *map = _r_debug.r_map;
    bool came_with_program = true;
    for (; map && map->l_ld != object->dynamic; map = map->l_next)
        came_with_program &= map != last_at_start;
    for (unsigned i = 0; !came_with_program && loader && i < loader->global_scope->count; i++)
        if (loader->global_scope->objects[i] == map)
            return true;
    return came_with_program;
}

struct search {
    const void *address;
    struct pf_module *found;
};

/* Libraries linked at fixed addresses all have a bias of 0, so of several matches the one with the lowest end
 * wins. */
static bool match(const struct pf_module *object, void *context)
{
    const struct search *search = context;
    if (pf_module_holds(object, search->address) && (!search->found->end || object->end < search->found->end))
        *search->found = *object;
    return !search->found->start;
}

bool pf_module_at(const void *address, struct pf_module *out)
{
    *out = (struct pf_module){.path = ""};
    pf_modules_each(match, &(struct search){address, out});
    return out->end != 0;
}

const char *pf_module_path_at(const void *address)
{
    struct pf_module object;
    pf_module_at(address, &object);
    return object.path;
}
