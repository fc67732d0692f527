#include "allocator.h"

#include "heap/heap.h"
#include "job/job.h"
#include "job/settings.h"
#include "libc_symbols.h"
#include "next.h"
#include "os/openmp.h"
#include "os/vm.h"
#include "pages/keep.h"
#include "pages/promotion.h"
#include "runtime/threads.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

bool pf_allocator_passes_on;

/* The object whose malloc the program keeps, or NULL. */
static const char *other_allocator;

int __libc_mallopt(int parameter, int value);

/* glibc sets its heap up at its first call, with no lock, since starting a thread would have made one. Behind
 * ours, two threads may be first at once, as in malloc_trim. This call changes no setting and maps nothing.
 */
static void wake_glibc(void)
{
    int saved = errno;
    __libc_mallopt(0, 0);
    errno = saved;
}

/* A library that the program links is its own choice, and it may hand blocks to that library's other
 * functions. Among preloads, the first to define malloc serves it, as the user has ordered them. */
static void choose(char *const *envp)
{
    const char *next = pf_module_path_at((const void *)PF_NEXT(malloc));
    const char *preloads = pf_env_get(envp, "LD_PRELOAD");
    if (next[0] && next != pf_module_path_at(gnu_get_libc_version) &&
        !(preloads && strstr(preloads, pf_base_name(next))))
        other_allocator = next;
    pf_allocator_passes_on = other_allocator || !pf_region_choice(PF_REGION_HEAP);
}

void pf_allocator_leave_to_glibc(const char *cause)
{
    if (pf_allocator_passes_on)
        return;
    pf_allocator_passes_on = true;
    if (!pf_heap_has_grown())
        pf_region_disable(PF_REGION_HEAP);
    pf_note(PF_NOTE_INFO, "glibc-heap",
            "%s, so the heap is left to glibc. The other regions are not affected", cause);
}

bool pf_allocator_give_way(void)
{
    return pf_is_active() && !pf_runtime_holds_locks() && !pf_vm_in_call() && !pf_pages_heap_is_kept() &&
           pf_heap_trim();
}

/* The heap's tables and its steps of 2 MiB are more than a tenth of so small an address space. A user who
 * names a page size gets it all the same. */
static bool address_space_is_small(void)
{
    struct rlimit space;
    return pf_promotion_is_on_demand(PF_REGION_HEAP) && getrlimit(RLIMIT_AS, &space) == 0 &&
           space.rlim_cur < 512 * PF_MIB;
}

static bool is_set(char *const *envp, const char *name)
{
    const char *value = pf_env_get(envp, name);
    return value && *value && strcmp(value, "0") != 0;
}

void pf_allocator_start(char *const *envp)
{
    wake_glibc();
    choose(envp);
    pf_allocator_read_tunables(envp);
    if (is_set(envp, "MALLOC_PERTURB_"))
        pf_allocator_leave_to_glibc("MALLOC_PERTURB_ is set");
    if (address_space_is_small())
        pf_allocator_leave_to_glibc("`ulimit -v` is below 512 MiB");
    pf_allocator_objects_loaded();
}

void pf_allocator_objects_loaded(void)
{
    if (pf_is_active() && !pf_libc_symbols_redirect())
        pf_allocator_leave_to_glibc("a security policy forbids changes to libc's symbols");
}

/* A malloc that comes before ours may be a profiler that passes calls on, so only a block can tell. */
static const char *allocator_in_front(void)
{
    void *(*first_malloc)(size_t) = pf_global_symbol("malloc");
    const char *path = pf_module_path_at((const void *)first_malloc);
    if (!first_malloc || path == pf_module_path_at(choose))
        return NULL;
    void *block = first_malloc(1);
    bool ours = !block || pf_heap_owns(block);
    free(block);
    return ours ? NULL : path;
}

void pf_allocator_verify(void)
{
    if (!pf_region_choice(PF_REGION_HEAP) || (!other_allocator && !(other_allocator = allocator_in_front())))
        return;
    pf_region_disable(PF_REGION_HEAP);
    bool helper = pf_job()->member && !pf_job()->head && !pf_modules_have_openmp();
    pf_note(helper ? PF_NOTE_INFO : PF_NOTE_FALLBACK, "own-malloc",
            "%s has its own malloc, so the heap is left to it. The other regions are not affected",
            other_allocator[0] ? pf_base_name(other_allocator) : "the program");
}
