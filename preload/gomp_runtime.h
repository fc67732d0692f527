/* Which libgomp a parallel region belongs to. A process can hold several: Python wheels each bring their
 * own. The region must start in the one that the rest of its code calls, or it computes the wrong result. */
#pragma once

#include "os/modules.h"

/* Every function that starts or ends a team. GOMP_teams* are not among them: on the host they start no
 * threads. Each has its version in cmake/preload.map. */
/* clang-format off */
#define PF_GOMP_ENTRIES(X)                                                                                   \
    X(parallel) X(parallel_reductions) X(parallel_sections)                                                  \
    X(parallel_loop_static) X(parallel_loop_dynamic) X(parallel_loop_guided) X(parallel_loop_runtime)        \
    X(parallel_loop_nonmonotonic_dynamic) X(parallel_loop_nonmonotonic_guided)                               \
    X(parallel_loop_nonmonotonic_runtime) X(parallel_loop_maybe_nonmonotonic_runtime)                        \
    X(parallel_start) X(parallel_sections_start) X(parallel_loop_static_start)                               \
    X(parallel_loop_dynamic_start) X(parallel_loop_guided_start) X(parallel_loop_runtime_start)              \
    X(parallel_end)
/* clang-format on */

#define PF_GOMP_POINTER(name) void *(name);

/* It is never freed, but is good only while the runtime is loaded. */
struct pf_gomp_runtime {
    PF_GOMP_ENTRIES(PF_GOMP_POINTER) /* NULL where an older runtime lacks one */
    int (*thread_num)(void), (*num_threads)(void), (*max_threads)(void);
    bool passes; /* the shim is not active, or this is libomp, which announces its teams itself */
    bool is_global;
    struct pf_module object;
    const struct pf_gomp_runtime *next;
};

/* The runtime of the code at `body`. Ends the process if there is none, as the dynamic linker would. */
const struct pf_gomp_runtime *pf_gomp_runtime_of(const void *body);

/* For dlclose, after which other code may get an address that was looked up before. */
void pf_gomp_forget_users(void);
