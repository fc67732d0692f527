#include "sample/objects.h"

#include "base/parse.h"
#include "base/text.h"
#include "os/modules.h"
#include "os/vm.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

struct object {
    atomic_uintptr_t start, size, bias; /* the size is 0 once it is unloaded */
    atomic_uint seen_in;
    bool is_program;
    struct timespec modified;
    ino_t inode;
};

static struct {
    struct object objects[PF_MAX_OBJECTS];
    char paths[PF_MAX_OBJECTS][512];
} * table;

/* Objects are only ever added, and only inside dl_iterate_phdr, which one thread runs at a time. */
static atomic_uint count = 1, updates;

static struct object_list {
    atomic_uint count;
    unsigned objects[32];
} runtimes, unwinder_and_loader;

static bool has_stem(const char *path, const char *const *stems)
{
    const char *name = pf_base_name(path);
    for (; *stems; stems++)
        if (strncmp(name, *stems, strlen(*stems)) == 0 && strchr(".-", name[strlen(*stems)]))
            return true;
    return false;
}

static void append(struct object_list *object_list, unsigned object)
{
    if (object_list->count < PF_COUNT(object_list->objects)) {
        object_list->objects[object_list->count] = object;
        object_list->count++;
    }
}

static void classify(unsigned object, const struct pf_module *module)
{
    static const char *const runtime_stems[] = {
        "libc",     "libpthread", "libstdc++",   "libc++",   "libc++abi", "libgfortran", "libgomp", "libomp",
        "libiomp5", "libifcore",  "libifcoremt", "libflang", "libnuma",   "libpagefit",  NULL};
    if (has_stem(module->path, runtime_stems))
        append(&runtimes, object);
    else if (has_stem(module->path, (const char *const[]){"libgcc_s", "libunwind", "ld", "ld64", NULL}))
        append(&unwinder_and_loader, object);
}

/* Under `ld.so PROGRAM`, the process's file is the dynamic linker. */
static const char *program_file(void)
{
    return getauxval(AT_BASE) ? "/proc/thread-self/exe" : program_invocation_name;
}

/* A library that is loaded again keeps its number, so repeated dlopen and dlclose do not fill the table. */
static unsigned number_for(const struct pf_module *module)
{
    static char path[PATH_MAX];
    const char *given = *module->path ? module->path : program_file();
    struct stat file = {0};
    stat(given, &file);
    if (!realpath(given, path))
        pf_format(path, sizeof path, "%s", given);
    for (unsigned i = 1; i < count; i++) {
        const struct object *object = &table->objects[i];
        if (!object->size && object->inode == file.st_ino && strcmp(table->paths[i], path) == 0 &&
            memcmp(&object->modified, &file.st_mtim, sizeof file.st_mtim) == 0)
            return i;
    }
    if (count == PF_MAX_OBJECTS)
        return 0;
    table->objects[count] =
        (struct object){.is_program = !*module->path, .modified = file.st_mtim, .inode = file.st_ino};
    pf_format(table->paths[count], sizeof table->paths[0], "%s", path);
    classify(count, module);
    return count++;
}

static int note_object(struct dl_phdr_info *info, size_t size, void *update)
{
    (void)size;
    if (!*(unsigned *)update)
        *(unsigned *)update = ++updates;
    if (!table && !(table = pf_vm_map_table(sizeof *table)))
        return 1;
    struct pf_module module = pf_module_of(info);
    if (!module.end)
        return 0;
    struct object *object = &table->objects[pf_place_of(module.start).object];
    if (object->start != module.start || object->size != module.end - module.start) {
        object->size = 0;
        object = &table->objects[number_for(&module)];
        object->start = module.start;
        object->bias = module.bias;
        object->size = object == table->objects ? 0 : module.end - module.start;
    }
    object->seen_in = updates;
    return 0;
}

void pf_objects_update(void)
{
    unsigned update = 0;
    dl_iterate_phdr(note_object, &update);
    for (unsigned i = 1; i < count; i++)
        if (table->objects[i].seen_in < update)
            table->objects[i].size = 0;
}

static bool holds(unsigned object, uintptr_t address)
{
    return address - table->objects[object].start < table->objects[object].size;
}

struct pf_place pf_place_of(uintptr_t address)
{
    for (unsigned i = 1, known = count; i < known; i++)
        if (holds(i, address))
            return (struct pf_place){address - table->objects[i].bias, i};
    return (struct pf_place){0};
}

static bool any_holds(const struct object_list *object_list, uintptr_t address)
{
    for (unsigned i = 0, known = object_list->count; i < known; i++)
        if (holds(object_list->objects[i], address))
            return true;
    return false;
}

bool pf_code_is_runtime(uintptr_t address)
{
    return any_holds(&runtimes, address);
}

bool pf_code_is_unwinder_or_loader(uintptr_t address)
{
    return any_holds(&unwinder_and_loader, address);
}

const char *pf_object_path(unsigned object)
{
    return object ? table->paths[object] : "";
}

const char *pf_object_file(unsigned object)
{
    const struct object *known = &table->objects[object];
    const char *path = known->is_program && getauxval(AT_BASE) ? program_file() : table->paths[object];
    struct stat file;
    bool same = object && stat(path, &file) == 0 && file.st_ino == known->inode &&
                memcmp(&known->modified, &file.st_mtim, sizeof file.st_mtim) == 0;
    return same ? path : NULL;
}
