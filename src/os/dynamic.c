#include "os/dynamic.h"

#include "base/parse.h"
#include "os/page_sizes.h"
#include "os/vm.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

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

typedef bool slot_test(const ElfW(Sym) * symbol, const char *name, void *const *slot, const void *context);

static void **find_slot(const struct pf_module *object, bool in_plt, slot_test *is_wanted,
                        const void *context)
{
    const ElfW(Rela) *table = pf_module_table(object, in_plt ? DT_JMPREL : DT_RELA);
    const ElfW(Sym) *symbols = pf_module_table(object, DT_SYMTAB);
    const char *strings = pf_module_table(object, DT_STRTAB);
    if (!table || !symbols || !strings || (in_plt && value_of(object, DT_PLTREL) != DT_RELA))
        return NULL;
    size_t count = value_of(object, in_plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        void **slot = (void **)(object->bias + table[i].r_offset);
        if (is_wanted(symbol, strings + symbol->st_name, slot, context))
            return slot;
    }
    return NULL;
}

static bool is_openmp_import(const ElfW(Sym) * symbol, const char *name, void *const *slot,
                             const void *object)
{
    if (symbol->st_shndx != SHN_UNDEF || (strncmp(name, "GOMP_", 5) != 0 && strncmp(name, "omp_", 4) != 0))
        return false;
    struct pf_module own;
    pf_module_at((const void *)is_openmp_import, &own);
    /* A slot that is still to be bound lazily points back into its own object. */
    return *slot && !pf_module_holds(object, *slot) && !pf_module_holds(&own, *slot);
}

void *pf_module_openmp_import(const struct pf_module *object)
{
    void **slot = find_slot(object, true, is_openmp_import, object);
    slot = slot ? slot : find_slot(object, false, is_openmp_import, object);
    return slot ? *slot : NULL;
}

static bool has_name(const ElfW(Sym) * symbol, const char *name, void *const *slot, const void *wanted)
{
    (void)symbol, (void)slot;
    return strcmp(name, wanted) == 0;
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only. */
static bool is_read_only(const struct pf_module *library, uintptr_t page)
{
    const ElfW(Ehdr) *header = (const void *)library->bias;
    const ElfW(Phdr) *segment = (const void *)(library->bias + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++, segment++)
        if (segment->p_type == PT_GNU_RELRO)
            return page + pf_os_base_page_size() > library->bias + segment->p_vaddr &&
                   page + pf_os_base_page_size() <= library->bias + segment->p_vaddr + segment->p_memsz;
    return false;
}

void pf_library_redirect_call(const struct pf_module *library, const char *name, void *function)
{
    void **slot = find_slot(library, true, has_name, name);
    if (!slot || *slot == function || !library->bias)
        return;
    size_t size = pf_os_base_page_size();
    uintptr_t page = pf_align_down((uintptr_t)slot, size);
    if (!is_read_only(library, page)) {
        *slot = function;
    } else if (pf_vm_protect((void *)page, size, PROT_READ | PROT_WRITE) == 0) {
        *slot = function;
        pf_vm_protect((void *)page, size, PROT_READ);
    }
}
