/* The loaded objects, read from the dynamic loader's own list.
 *
 * The lock that dlopen holds while constructors run is never taken, as its holder may be waiting for the
 * caller. The list's is taken only to go beyond the objects that came with the program, and not in a forked
 * child, where it may stay locked for good.
 * Nothing here allocates, or touches errno or a pending dlerror. */
#pragma once

#include "base/util.h"

#include <link.h>

struct pf_module {
    uintptr_t start, end; /* of all its segments if from pf_module_of, and else at least of its code */
    uintptr_t bias;
    const char *path; /* "" for the program */
    const ElfW(Dyn) * dynamic;
};

struct pf_module pf_module_of(const struct dl_phdr_info *info);
struct pf_module pf_module_program(void);

/* Calls `visit` for each object, in the order of loading, until it returns false. It must not block. */
typedef bool pf_module_visitor(const struct pf_module *object, void *context);
void pf_modules_each(pf_module_visitor *visit, void *context);
/* Whether the object's symbols are there for all. For a visitor. */
bool pf_module_is_global(const struct pf_module *object);

/* Returns false, and an empty object, if none has code at `address`. */
bool pf_module_at(const void *address, struct pf_module *out);
const char *pf_module_path_at(const void *address);

static inline bool pf_module_holds(const struct pf_module *object, const void *address)
{
    return (uintptr_t)address - object->start < object->end - object->start;
}

/* Says that the objects loaded so far came with the program. */
void pf_modules_start(void);
/* Around dlclose, which frees entries of the list. */
void pf_modules_before_unload(void);
void pf_modules_after_unload(void);
void pf_modules_after_fork_in_child(void);

enum pf_openmp_family { PF_OPENMP_NONE, PF_OPENMP_GNU, PF_OPENMP_LLVM };

/* The OpenMP runtime that a file is, or whose code `address` is in. It goes by the file's name, as wheels
 * mangle it too. */
enum pf_openmp_family pf_openmp_family_of(const char *path);
enum pf_openmp_family pf_openmp_family_at(const void *address);
bool pf_modules_have_openmp(void);
