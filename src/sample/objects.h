/* The program and its libraries, including those that have been unloaded. A sampled address is turned into an
 * object and offset at once, and symbolized only at exit. */
#pragma once

#include "base/util.h"

enum { PF_MAX_OBJECTS = 2048 };

struct pf_place {
    uint64_t offset; /* the address in its file */
    unsigned object; /* from 1; or 0 for none */
};

/* Rescans the loaded objects, under the lock of dl_iterate_phdr. */
void pf_objects_update(void);

/* These three take no lock and allocate nothing. */
struct pf_place pf_place_of(uintptr_t address);

/* Whether code belongs to a runtime that allocates on the program's behalf, such as libstdc++ or libgfortran.
 */
bool pf_code_is_runtime(uintptr_t address);

/* Whether it belongs to the unwinder or the dynamic linker, which may hold locks that unwinding needs. */
bool pf_code_is_unwinder_or_loader(uintptr_t address);

/* The object's resolved path, or "" for object 0. */
const char *pf_object_path(unsigned object);

/* A path under which the very file that was loaded can be opened, or NULL if it has been replaced. */
const char *pf_object_file(unsigned object);
