/* The programs and libraries that have been loaded, those unloaded since included. An address is turned into
 * a place in one of them at once, and into a name only at the end. */
#pragma once

#include "base/util.h"

enum { PF_MAX_OBJECTS = 2048 };

struct pf_place {
    uint64_t offset; /* the address in its file */
    unsigned object; /* from 1; or 0 for none */
};

/* Takes note of what is loaded now. It holds the dynamic linker's list meanwhile. */
void pf_objects_update(void);

/* These three take no lock and allocate nothing. */
struct pf_place pf_place_of(uintptr_t address);

/* Whether code belongs to a runtime that allocates on the program's behalf, such as libstdc++ or libgfortran.
 */
bool pf_code_is_runtime(uintptr_t address);

/* Whether it belongs to the unwinder or the dynamic linker, which may hold locks that unwinding needs. */
bool pf_code_is_unwinder_or_loader(uintptr_t address);

const char *pf_object_path(unsigned object);

/* A path under which the very file that was loaded can be opened, or NULL if it has been replaced. */
const char *pf_object_file(unsigned object);
