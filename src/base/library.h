/* Loads a library on first need, so that a process that never needs it never pays for it.
 *
 *     #define SYMBOLS(X) X(hwloc_topology_init) X(hwloc_topology_load)
 *     static struct { SYMBOLS(PF_LIBRARY_POINTER) } hwloc;
 *     static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
 *     pf_library_load(files, names, &hwloc);
 *
 * This allocates. It must not run inside malloc, nor before libc's own constructor has run. A
 * privileged process loads nothing, since the libraries take paths and plugins from the environment. */
#pragma once

#define PF_LIBRARY_POINTER(name) __typeof__(name) *(name);
#define PF_LIBRARY_NAME(name) #name,

/* A portable build brings its own copies, which come before the system's. They are found from `file`, which
 * is the shim, the library or the command. This much may run at any time. */
void pf_library_locate(const char *file, const char *to_library_folder);

/* Opens the first of `files` that has all of `names`, without adding its symbols to the program's, and
 * stores their addresses in order in the struct at `pointers`. Both lists end in NULL.
 * Returns 0 or -ENOENT, and leaves errno alone and dlerror empty. */
int pf_library_load(const char *const *files, const char *const *names, void *pointers);

/* The same for one file, in a link namespace of its own: it shares no state with the program, not even
 * libc's. Only the calling thread may use it. A process has few namespaces. Returns a handle for dlclose, or
 * NULL. */
void *pf_library_load_apart(const char *file, const char *const *names, void *pointers);
