#include "os/hooks.h"

#include "os/dynamic.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/mman.h>

enum { CALLS = 3, PATCH_BYTES = 24 };

static bool started, interposed;
static struct function {
    const void *address;
    char code[PATCH_BYTES];
} called[CALLS], next[CALLS];

__attribute__((noinline)) static const void *pointer_to(size_t call)
{
    __asm__ volatile("");
    return call == 0 ? (const void *)munmap : call == 1 ? (const void *)mremap : (const void *)madvise;
}

static void remember(struct function *function, const void *address)
{
    function->address = address;
    memcpy(function->code, address, PATCH_BYTES);
}

void pf_hooks_start(void)
{
    static const char *const names[CALLS] = {"munmap", "mremap", "madvise"};
    struct pf_module libc, own;
    pf_module_at(gnu_get_libc_version, &libc);
    pf_module_at(remember, &own);
    for (size_t call = 0; call < CALLS; call++) {
        remember(&called[call], pointer_to(call));
        remember(&next[call], pf_next_symbol(names[call]));
        interposed |= !pf_module_holds(&own, pf_global_symbol(names[call])) ||
                      !pf_module_holds(&libc, next[call].address);
    }
    started = true;
}

static bool is_patched(const struct function *function)
{
    return memcmp(function->code, function->address, PATCH_BYTES) != 0;
}

bool pf_hooks_are_present(void)
{
    bool found = interposed;
    for (size_t call = 0; call < CALLS && started && !found; call++)
        found =
            pointer_to(call) != called[call].address || is_patched(&called[call]) || is_patched(&next[call]);
    return found;
}
