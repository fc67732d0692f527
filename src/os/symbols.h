/* The symbols of an ELF file, through libelf. This allocates. */
#pragma once

#include "base/util.h"

struct Elf;

struct pf_symbol {
    const char *name; /* lasts until the file is closed */
    uint64_t address, size;
    bool is_function;
};

typedef void pf_symbol_visitor(const struct pf_symbol *symbol, void *context);

/* Loads libelf. Returns whether it is usable. */
bool pf_elf_loads(void);

/* Returns NULL if libelf is missing, or if that is no ELF file. It holds no descriptor. */
struct Elf *pf_elf_open(const char *path);
void pf_elf_close(struct Elf *elf);

/* Whether the file has a .symtab, and not only a .dynsym. */
bool pf_elf_is_unstripped(struct Elf *elf);

/* Visits the functions and variables that the file defines and gives a size. */
void pf_elf_each_symbol(struct Elf *elf, pf_symbol_visitor *visit, void *context);
