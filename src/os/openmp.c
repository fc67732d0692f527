#include "os/openmp.h"

#include "base/parse.h"

#include <stdatomic.h>
#include <string.h>

static const void *_Atomic static_runtime;

/* "libomp.so.5" and "libomp-1a2b3c.so" are `stem` "libomp". "libompi.so" is not. */
static bool is_library(const char *path, const char *stem)
{
    const char *name = pf_base_name(path);
    size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 && (name[length] == '.' || name[length] == '-');
}

enum pf_openmp_family pf_openmp_family_of(const char *path)
{
    if (is_library(path, "libgomp"))
        return PF_OPENMP_GNU;
    if (is_library(path, "libnvomp") || is_library(path, "libcraymp"))
        return PF_OPENMP_VENDOR;
    return is_library(path, "libomp") || is_library(path, "libiomp5") ? PF_OPENMP_LLVM : PF_OPENMP_NONE;
}

enum pf_openmp_family pf_openmp_family_at(const void *address)
{
    return pf_openmp_family_of(pf_module_path_at(address));
}

static bool find_openmp(const struct pf_module *object, void *found)
{
    return !(*(bool *)found = pf_openmp_family_of(object->path) != PF_OPENMP_NONE);
}

bool pf_modules_have_openmp(void)
{
    bool found = static_runtime;
    if (!found)
        pf_modules_each(find_openmp, &found);
    return found;
}

void pf_openmp_seen_at(const void *address)
{
    if (pf_openmp_family_at(address) == PF_OPENMP_NONE)
        static_runtime = address;
}

bool pf_openmp_may_be_at(const void *address)
{
    struct pf_module object;
    return pf_module_at(address, &object) &&
           (pf_openmp_family_of(object.path) != PF_OPENMP_NONE || pf_module_holds(&object, static_runtime));
}
