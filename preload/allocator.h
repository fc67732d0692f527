/* Whether our heap serves malloc, or the allocator after us does. */
#pragma once

#include <errno.h>
#include <stdbool.h>

/* It is never cleared. Blocks from before it was set stay ours. */
extern __attribute__((visibility("hidden"))) bool pf_allocator_passes_on;

/* Steps that follow pf_runtime_start and come before pf_runtime_before_main. */
void pf_allocator_start(char *const *envp);
void pf_allocator_verify(void);
/* Before the constructors of each library that comes later. */
void pf_allocator_objects_loaded(void);

/* Passes new allocations on from now on, and has the summary give the `cause`. */
void pf_allocator_leave_to_glibc(const char *cause);

/* After the kernel has refused the program address space. Returns whether the heap has given some back. */
bool pf_allocator_give_way(void);

/* Takes over what glibc's variables say of trimming. */
void pf_allocator_read_tunables(char *const *envp);

static inline void *pf_or_enomem(void *block)
{
    if (!block)
        errno = ENOMEM;
    return block;
}
