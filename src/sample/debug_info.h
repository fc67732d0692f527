/* DWARF, through libdw. It reads local files only. This allocates. */
#pragma once

#include "os/symbols.h"

struct Dwarf;

/* Loads libdw. Returns NULL, or why source lines are unavailable. */
const char *pf_debug_info_trouble(void);

/* The separate debug file of `elf`, which was read from `path`; or NULL. */
struct Elf *pf_debug_info_find_file(struct Elf *elf, const char *path);

/* Returns NULL if the file has no DWARF. The other functions accept NULL. */
struct Dwarf *pf_debug_info_open(struct Elf *elf);
void pf_debug_info_close(struct Dwarf *dwarf);

struct pf_source_line {
    const char *function; /* NULL unless it was inlined */
    const char *file;
    int line;
};

/* The line of an instruction, and then those of the calls through which it was inlined. Returns their number.
 */
size_t pf_debug_info_lines(struct Dwarf *dwarf, uint64_t address, struct pf_source_line *out, size_t most);

/* Visits the members of Fortran COMMON blocks, once for each declaration. A member's address is within its
 * block. */
typedef void pf_member_visitor(const struct pf_symbol *block, const struct pf_symbol *member, void *context);
void pf_debug_info_each_common_member(struct Dwarf *dwarf, pf_member_visitor *visit, void *context);
