#include "libc_symbols.h"

#include "next.h"
#include "os/page_sizes.h"
#include "os/vm.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* Each leads to the shim's function of that name with "__libc_" before it, which goes on to glibc itself. The
 * plain one goes on to the next preload, and that may look here for what it wraps. */
static const char *const allocator_names[] = {"__libc_malloc", "__libc_free", "__libc_calloc",
                                              "__libc_realloc", "__libc_memalign"};
enum { PREFIX = sizeof "__libc_" - 1 };

/* mmap and its kin are not among them: MPI libraries look those up in order to patch libc's own code. */
/* clang-format off */
static const char *const other_names[] = {
    "aligned_alloc", "posix_memalign", "valloc", "pvalloc", "malloc_usable_size", "mallopt", "malloc_trim",
    "mallinfo", "mallinfo2", "malloc_stats", "mprotect", "pkey_mprotect", "mlock", "mlock2", "mlockall", "munlockall",
    "pthread_create", "thrd_create", "sched_getaffinity", "sched_setaffinity", "pthread_getaffinity_np",
    "pthread_setaffinity_np", "execve", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "posix_spawn",
    "posix_spawnp", "system", "popen", "dlclose", "unshare", "setns", "_exit", "_Exit", "fexecve", "execveat", "wordexp",
    "syscall", "prctl", "setuid", "seteuid", "setreuid", "setresuid", "setgid", "setegid", "setregid", "setresgid",
    "setgroups", "initgroups", "setfsuid", "setfsgid", "capset", "_Fork", "clone", "waitpid", "wait4", "waitid"};
/* clang-format on */

struct patch {
    struct pf_module target, own;
    uintptr_t old_value, new_value;
    size_t count;
    struct change {
        ElfW(Sym) * symbol;
        uintptr_t value;
    } changes[160];
};

/* An older version of a name may be another function. */
static void note_change(const ElfW(Sym) * symbol, bool is_default, void *context)
{
    (void)is_default;
    struct patch *patch = context;
    if (symbol->st_value == patch->old_value && patch->count < PF_COUNT(patch->changes))
        patch->changes[patch->count++] = (struct change){(ElfW(Sym) *)symbol, patch->new_value};
}

static void plan(struct patch *patch, const char *name, const char *own_name)
{
    void *ours = pf_module_symbol(&patch->own, own_name);
    patch->old_value = (uintptr_t)pf_module_symbol(&patch->target, name) - patch->target.bias;
    patch->new_value = (uintptr_t)ours - patch->target.bias;
    if (ours)
        pf_module_each_definition(&patch->target, name, note_change, patch);
}

static int protection_at(const struct pf_module *object, uintptr_t address)
{
    const ElfW(Ehdr) *header = (const void *)object->bias;
    const ElfW(Phdr) *segments = (const void *)(object->bias + header->e_phoff);
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD && address - object->bias - segment->p_vaddr < segment->p_memsz)
            return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                   (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return PROT_READ;
}

static bool apply(const struct patch *patch)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < patch->count; i++) {
        start = pf_min(start, pf_align_down((uintptr_t)patch->changes[i].symbol, pf_os_base_page_size()));
        end = pf_max(end, (uintptr_t)(patch->changes[i].symbol + 1));
    }
    int protection = patch->count && patch->target.bias ? protection_at(&patch->target, start) : 0;
    if (!protection || pf_vm_protect((void *)start, end - start, protection | PROT_WRITE) != 0)
        return false;
    for (size_t i = 0; i < patch->count; i++)
        patch->changes[i].symbol->st_value = patch->changes[i].value;
    pf_vm_protect((void *)start, end - start, protection);
    return true;
}

/* The loader passes over a symbol whose value is 0. */
static void note_hiding(const ElfW(Sym) * symbol, bool is_default, void *context)
{
    ((struct patch *)context)->old_value = symbol->st_value;
    note_change(symbol, is_default, context);
}

void pf_own_symbols_hide(const char *const *names, size_t count)
{
    struct patch patch = {0};
    pf_module_at(apply, &patch.target);
    for (size_t i = 0; i < count; i++)
        pf_module_each_definition(&patch.target, names[i], note_hiding, &patch);
    apply(&patch);
}

static bool find_loader_user(const struct pf_module *object, void *found)
{
    static const char *const names[] = {"dlopen", "dlmopen", "dlsym", "dlvsym"};
    bool is_vdso = object->bias == getauxval(AT_SYSINFO_EHDR);
    for (size_t i = 0; i < PF_COUNT(names) && !is_vdso && !pf_module_holds(object, apply); i++)
        *(bool *)found |= pf_module_may_import(object, names[i]);
    return !*(bool *)found;
}

bool pf_libc_symbols_redirect(void)
{
    static atomic_bool is_done;
    bool is_needed = false;
    if (!is_done)
        pf_modules_each(find_loader_user, &is_needed);
    if (!is_needed || atomic_exchange(&is_done, true))
        return true;
    struct patch patch = {0};
    pf_module_at(gnu_get_libc_version, &patch.target);
    pf_module_at(apply, &patch.own);
    pf_next_look_up_all();
    for (size_t i = 0; i < PF_COUNT(allocator_names); i++) {
        plan(&patch, allocator_names[i], allocator_names[i]);
        plan(&patch, allocator_names[i] + PREFIX, allocator_names[i]);
    }
    for (size_t i = 0; i < PF_COUNT(other_names); i++)
        if (pf_module_holds(&patch.target, pf_next_symbol(other_names[i])))
            plan(&patch, other_names[i], other_names[i]);
    return apply(&patch);
}
