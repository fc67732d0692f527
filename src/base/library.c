#include "base/library.h"

#include "base/privilege.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char bundle[PF_HAS_BUNDLE ? PATH_MAX : 1];

void pf_library_locate(const char *file, const char *to_library_folder)
{
    char real[PATH_MAX];
    int saved = errno;
    if (PF_HAS_BUNDLE && realpath(file, real))
        pf_format(bundle, sizeof bundle, "%s/%s/" PF_BUNDLE_FOLDER, dirname(real), to_library_folder);
    errno = saved;
}

static bool resolve_all(void *handle, const char *const *names, char *pointers)
{
    for (; *names; names++, pointers += sizeof(void *)) {
        void *address = dlsym(handle, *names);
        if (!address)
            return false;
        memcpy(pointers, &address, sizeof address);
    }
    return true;
}

static void *open_file(Lmid_t space, const char *file, const char *const *names, void *pointers)
{
    int mode = RTLD_NOW | RTLD_LOCAL;
    void *handle = space == LM_ID_BASE ? dlopen(file, mode) : dlmopen(space, file, mode);
    if (handle && !resolve_all(handle, names, pointers)) {
        dlclose(handle);
        handle = NULL;
    }
    return handle;
}

/* cmake/Bundle.cmake gives the names. Where the program has the library, that one is taken: calls from one
 * bundled library to another would reach it anyway, and two versions must not share their objects. */
static void *open_bundled(Lmid_t space, const char *file, const char *const *names, void *pointers)
{
    char path[sizeof bundle];
    const char *suffix = strstr(file, ".so");
    if (!bundle[0] || !suffix)
        return NULL;
    pf_format(path, sizeof path, "%s/%.*s-pagefit%s", bundle, (int)(suffix - file), file, suffix);
    if (access(path, R_OK) != 0)
        return NULL;
    Dl_info programs;
    void *function = space == LM_ID_BASE ? dlsym(RTLD_DEFAULT, names[0]) : NULL, *handle = NULL;
    if (function && dladdr(function, &programs))
        handle = open_file(space, programs.dli_fname, names, pointers);
    return handle ? handle : open_file(space, path, names, pointers);
}

static void *load(Lmid_t space, const char *const *files, const char *const *names, void *pointers)
{
    int saved = errno;
    void *handle = NULL;
    for (; *files && !handle && !pf_is_privileged(); files++) {
        handle = open_bundled(space, *files, names, pointers);
        handle = handle ? handle : open_file(space, *files, names, pointers);
    }
    dlerror();
    errno = saved;
    return handle;
}

int pf_library_load(const char *const *files, const char *const *names, void *pointers)
{
    return load(LM_ID_BASE, files, names, pointers) ? 0 : -ENOENT;
}

void *pf_library_load_apart(const char *file, const char *const *names, void *pointers)
{
    return load(LM_ID_NEWLM, (const char *const[]){file, NULL}, names, pointers);
}
