#include "os/dynamic.h"

#include "base/parse.h"

#include <string.h>
#include <sys/auxv.h>

/* A statically linked program has no dynamic section. */
#pragma weak _DYNAMIC

static uintptr_t value_of(const struct pf_module *object, long tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates these entries on most architectures, but not on all. */
const void *pf_module_table(const struct pf_module *object, long tag)
{
    uintptr_t value = value_of(object, tag);
    return (const void *)(value && value < object->bias ? value + object->bias : value);
}

/* The range of symbol indices that may hold `name`. With only a SysV hash table (DT_HASH), that is the whole
 * table. */
static void find_candidates(const struct pf_module *object, const char *name, uint32_t *first, uint32_t *end)
{
    const struct {
        uint32_t bucket_count, first_hashed, filter_words, filter_shift;
        uint64_t filter[];
    } *table = pf_module_table(object, DT_GNU_HASH);
    const uint32_t *old_table = table ? NULL : pf_module_table(object, DT_HASH);
    *first = 0;
    *end = old_table ? old_table[1] : 0;
    if (!table || !table->bucket_count)
        return;
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    if (!(table->filter[hash / 64 % table->filter_words] >> hash % 64 & 1))
        return;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->bucket_count;
    *first = *end = buckets[hash % table->bucket_count];
    while (*first && !(chains[(*end)++ - table->first_hashed] & 1))
        continue;
}

/* A private strcmp, since the program or a sanitizer may interpose libc's. */
static bool is_same(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

void pf_module_each_definition(const struct pf_module *object, const char *name, pf_definition_visitor *visit,
                               void *context)
{
    enum { HIDDEN_VERSION = 0x8000 };
    uint32_t at, end;
    find_candidates(object, name, &at, &end);
    if (at == end)
        return;
    const ElfW(Sym) *symbols = pf_module_table(object, DT_SYMTAB);
    const ElfW(Half) *versions = pf_module_table(object, DT_VERSYM);
    const char *strings = pf_module_table(object, DT_STRTAB);
    for (; symbols && strings && at < end; at++)
        if (symbols[at].st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbols[at].st_info) != STB_LOCAL &&
            is_same(strings + symbols[at].st_name, name))
            visit(&symbols[at], !versions || !(versions[at] & HIDDEN_VERSION), context);
}

static void keep_default(const ElfW(Sym) * symbol, bool is_default, void *out)
{
    if (is_default)
        *(const ElfW(Sym) **)out = symbol;
}

void *pf_module_symbol(const struct pf_module *object, const char *name)
{
    const ElfW(Sym) *symbol = NULL;
    pf_module_each_definition(object, name, keep_default, &symbol);
    if (!symbol)
        return NULL;
    void *address = (void *)(object->bias + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}

struct lookup {
    const char *name;
    bool may_match;
    void *found;
};

static bool look_in(const struct pf_module *object, void *context)
{
    struct lookup *lookup = context;
    void *found = lookup->may_match ? pf_module_symbol(object, lookup->name) : NULL;
    lookup->found = found && pf_module_is_global(object) ? found : NULL;
    lookup->may_match |= object->dynamic == _DYNAMIC;
    return !lookup->found;
}

static void *look_up(const char *name, bool from_first)
{
    struct lookup lookup = {name, from_first, NULL};
    pf_modules_each(look_in, &lookup);
    return lookup.found;
}

void *pf_global_symbol(const char *name)
{
    return look_up(name, true);
}

void *pf_next_symbol(const char *name)
{
    return look_up(name, false);
}

/* Undefined symbols precede the hashed ones in a GNU hash table. A SysV hash table does not say where they
 * end. */
bool pf_module_may_import(const struct pf_module *object, const char *name)
{
    const uint32_t *table = pf_module_table(object, DT_GNU_HASH);
    const ElfW(Sym) *symbols = pf_module_table(object, DT_SYMTAB);
    const char *strings = pf_module_table(object, DT_STRTAB);
    if (!table || !symbols || !strings)
        return object->dynamic != NULL;
    for (uint32_t i = 1; i < table[1]; i++)
        if (is_same(strings + symbols[i].st_name, name))
            return true;
    /* An executable's import is hashed if its address is taken. */
    uint32_t at, end;
    find_candidates(object, name, &at, &end);
    for (; at < end; at++)
        if (symbols[at].st_shndx == SHN_UNDEF && is_same(strings + symbols[at].st_name, name))
            return true;
    /* The linker writes a dummy hash table for an object with no exports, which says nothing about its
     * imports. */
    return table[0] == 1 && table[1] == 1;
}

bool pf_module_needs(const struct pf_module *object, const struct pf_module *library)
{
    const char *strings = pf_module_table(object, DT_STRTAB), *names = pf_module_table(library, DT_STRTAB);
    uintptr_t soname = value_of(library, DT_SONAME);
    const char *name = soname && names ? names + soname : pf_base_name(library->path);
    for (const ElfW(Dyn) *entry = object->dynamic; strings && entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_same(pf_base_name(strings + entry->d_un.d_val), name))
            return true;
    return false;
}

const char *pf_module_run_path(const struct pf_module *object)
{
    const char *strings = pf_module_table(object, DT_STRTAB);
    uintptr_t offset = value_of(object, DT_RUNPATH);
    offset = offset ? offset : value_of(object, DT_RPATH);
    return strings && offset ? strings + offset : "";
}

static void *import_in_table(const struct pf_module *object, long table_tag, long size_tag)
{
    struct pf_module own;
    pf_module_at((const void *)import_in_table, &own);
    const ElfW(Rela) *table = pf_module_table(object, table_tag);
    const ElfW(Sym) *symbols = pf_module_table(object, DT_SYMTAB);
    const char *strings = pf_module_table(object, DT_STRTAB);
    size_t count = table && symbols && strings ? value_of(object, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = strings + symbol->st_name;
        if (symbol->st_shndx != SHN_UNDEF ||
            (strncmp(name, "GOMP_", 5) != 0 && strncmp(name, "omp_", 4) != 0))
            continue;
        /* A slot that is still to be bound lazily points back into its own object. */
        void *target = *(void *const *)(object->bias + table[i].r_offset);
        if (target && !pf_module_holds(object, target) && !pf_module_holds(&own, target))
            return target;
    }
    return NULL;
}

void *pf_module_openmp_import(const struct pf_module *object)
{
    void *target = NULL;
    if (value_of(object, DT_PLTREL) == DT_RELA)
        target = import_in_table(object, DT_JMPREL, DT_PLTRELSZ);
    return target ? target : import_in_table(object, DT_RELA, DT_RELASZ);
}
