#include "os/debug_tools.h"

#include "os/dynamic.h"

#include <sys/auxv.h>

static bool contains(const char *bytes, size_t size, const char *word)
{
    for (size_t start = 0, at; start < size; start++) {
        for (at = 0; word[at] && start + at < size && bytes[start + at] == word[at]; at++)
            continue;
        if (!word[at])
            return true;
    }
    return false;
}

/* gcc's static sanitizer runtimes export little besides their interceptors. Unlike other allocators they
 * start from .preinit_array, and all contain the option name that is searched for here. */
static bool is_linked_in(void)
{
    struct pf_module program = pf_module_program();
    if (!pf_module_table(&program, DT_PREINIT_ARRAY) || !pf_module_symbol(&program, "malloc"))
        return false;
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    for (size_t i = getauxval(AT_PHNUM); i--;)
        if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & (PF_R | PF_W)) == PF_R &&
            contains((const char *)(program.bias + segments[i].p_vaddr), segments[i].p_filesz,
                     "allocator_may_return_null"))
            return true;
    return false;
}

/* UBSan by itself replaces nothing, and lacks this function. */
bool pf_sanitizer_is_present(void)
{
    return pf_global_symbol("__sanitizer_get_allocated_size") || is_linked_in();
}

static bool find_valgrind(const struct pf_module *object, void *found)
{
    size_t length = 0;
    while (((const volatile char *)object->path)[length])
        length++;
    return !(*(bool *)found = contains(object->path, length, "/vgpreload_core-"));
}

bool pf_valgrind_is_present(void)
{
    bool found = false;
    pf_modules_each(find_valgrind, &found);
    return found;
}
