/* Each takes the heap's fast path, or else calls the definition that it hides. So the C++ runtime still runs
 * the new_handler and throws bad_alloc. The aligned and nothrow forms are left to it. */
#include "operators.h"

#include "allocator.h"
#include "base/parse.h"
#include "heap/thread_cache.h"
#include "libc_symbols.h"
#include "next.h"

#include <string.h>

/* Whether the operators mean malloc and free, and those mean our heap. */
static bool are_standard;

struct search {
    const char *name;
    void *found;
};

static bool look_in(const struct pf_module *object, void *context)
{
    struct search *search = context;
    return !(search->found = pf_module_symbol(object, search->name));
}

/* If a security policy has kept the name from being hidden, its definition may be private to a plug-in. */
static void *private_definition(const char *name)
{
    struct search search = {name, NULL};
    pf_modules_each(look_in, &search);
    return search.found;
}

#define HIDDEN(name) (__extension__(PF_NEXT(name) ?: (__typeof__(&(name)))private_definition(#name)))

/* The version is not the default one, so no program is linked to these, and an object that defines its own
 * keeps them. */
#define DEFINE_NEW(name)                                                                                     \
    void *name(size_t size);                                                                                 \
    PF_EXPORT void *pf_operator##name(size_t size);                                                          \
    __asm__(".symver pf_operator" #name ", " #name "@GLIBCXX_3.4");                                          \
    __attribute__((noinline)) static void *pass_on##name(size_t size)                                        \
    {                                                                                                        \
        return HIDDEN(name)(size);                                                                           \
    }                                                                                                        \
    void *pf_operator##name(size_t size)                                                                     \
    {                                                                                                        \
        void *block = PF_LIKELY(are_standard) ? pf_tcache_try_alloc(size) : NULL;                            \
        return PF_LIKELY(block) ? block : pass_on##name(size);                                               \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define DEFINE_DELETE(name, version, parameters, arguments)                                                  \
    void name parameters;                                                                                    \
    PF_EXPORT void pf_operator##name parameters;                                                             \
    __asm__(".symver pf_operator" #name ", " #name "@" version);                                             \
    __attribute__((noinline)) static void pass_on##name parameters                                           \
    {                                                                                                        \
        HIDDEN(name) arguments;                                                                              \
    }                                                                                                        \
    void pf_operator##name parameters                                                                        \
    {                                                                                                        \
        if (PF_UNLIKELY(!are_standard || !pf_tcache_try_free(block)))                                        \
            pass_on##name arguments;                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NEW(_Znwm)
DEFINE_NEW(_Znam)
DEFINE_DELETE(_ZdlPv, "GLIBCXX_3.4", (void *block), (block))
DEFINE_DELETE(_ZdaPv, "GLIBCXX_3.4", (void *block), (block))
DEFINE_DELETE(_ZdlPvm, "CXXABI_1.3.9", (void *block, size_t size), (block, size))
DEFINE_DELETE(_ZdaPvm, "CXXABI_1.3.9", (void *block, size_t size), (block, size))

static const char *const names[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"};

static bool is_ours(const char *name)
{
    return pf_module_path_at(pf_global_symbol(name)) == pf_module_path_at(is_ours);
}

static bool is_in_runtime(const char *name)
{
    return strncmp(pf_base_name(pf_module_path_at(pf_global_symbol(name))), "libstdc++.",
                   strlen("libstdc++.")) == 0;
}

/* A C++ runtime that comes later may be private to a plug-in with operators of its own. */
void pf_operators_start(void)
{
    const char *undefined[PF_COUNT(names)];
    size_t count = 0;
    for (size_t i = 0; i < PF_COUNT(names); i++)
        if (!pf_next_symbol(names[i]))
            undefined[count++] = names[i];
    pf_own_symbols_hide(undefined, count);
    bool standard = !count && !pf_allocator_passes_on && is_ours("malloc") && is_ours("free");
    for (size_t i = 0; i < PF_COUNT(names); i++)
        standard = standard && is_in_runtime(names[i]);
    are_standard = standard;
}
