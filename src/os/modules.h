/* The loaded objects, read from the dynamic loader's link map. The lock that dlopen holds while constructors
 * run is never taken, since its holder may be waiting for the caller. The link map's own lock is taken only
 * for objects that were loaded after start-up, and not in a forked child, which may have inherited it locked.
 * Nothing here allocates, or changes errno or a pending dlerror. */
#pragma once

#include "base/util.h"

#include <link.h>

struct pf_module {
    uintptr_t start, end; /* from pf_module_of, all segments; otherwise at least the code */
    uintptr_t bias;
    const char *path; /* "" for the program */
    const ElfW(Dyn) * dynamic;
};

/* Describes the object of a dl_iterate_phdr callback, and the main program. */
struct pf_module pf_module_of(const struct dl_phdr_info *info);
struct pf_module pf_module_program(void);

/* Calls `visit` for each object, in the order of loading, until it returns false. It must not block. */
typedef bool pf_module_visitor(const struct pf_module *object, void *context);
void pf_modules_each(pf_module_visitor *visit, void *context);
/* Whether the object is in the global symbol scope. Call it only from a visitor. */
bool pf_module_is_global(const struct pf_module *object);

/* Returns false, and an empty object, if none has code at `address`. */
bool pf_module_at(const void *address, struct pf_module *out);
const char *pf_module_path_at(const void *address);

static inline bool pf_module_holds(const struct pf_module *object, const void *address)
{
    return (uintptr_t)address - object->start < object->end - object->start;
}

/* The program's argv, as the loader has it, or NULL. */
char **pf_modules_arguments(void);

/* Marks the objects loaded so far as loaded at start-up: they are never unloaded. */
void pf_modules_start(void);
/* Around dlclose, which frees entries of the list. */
void pf_modules_before_unload(void);
void pf_modules_after_unload(void);
void pf_modules_after_fork_in_child(void);
