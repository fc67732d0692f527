#include "sample/debug_info.h"

#if PF_HAVE_LIBDW

#include "base/library.h"
#include "base/parse.h"
#include "base/text.h"
#include "os/packages.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <string.h>

/* clang-format off */
#define SYMBOLS(X) \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_nextcu) X(dwarf_offdie) X(dwarf_haspc) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_tag) X(dwarf_diename) X(dwarf_attr) X(dwarf_formudata) X(dwarf_formref_die) \
    X(dwarf_aggregate_size) X(dwarf_srclang) X(dwarf_getsrc_die) X(dwarf_lineno) X(dwarf_linesrc) \
    X(dwarf_getsrcfiles) X(dwarf_filesrc) X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink)
/* clang-format on */
static struct {
    SYMBOLS(PF_LIBRARY_POINTER)
} dw;

enum { DEEPEST_SCOPE = 64 };

const char *pf_debug_info_trouble(void)
{
    static const char *const files[] = {"libdw.so.1", NULL};
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    static struct pf_missing_library missing;
    return dw.dwelf_elf_gnu_debuglink || pf_library_load(files, names, &dw) == 0
               ? NULL
               : pf_os_say_missing(&missing, "libdw is not installed, so there are no source lines",
                                   "libdw1");
}

static Elf *open_if_same_build(const char *path, const void *id, ssize_t length)
{
    const void *other_id;
    Elf *other = pf_elf_open(path);
    if (other && dw.dwelf_elf_gnu_build_id(other, &other_id) == length &&
        memcmp(id, other_id, (size_t)length) == 0)
        return other;
    pf_elf_close(other);
    return NULL;
}

/* Searches where gdb does. libdwfl would too, but may then query a debuginfod server. */
Elf *pf_debug_info_find_file(Elf *elf, const char *path)
{
    const void *id;
    ssize_t length = pf_debug_info_trouble() ? 0 : dw.dwelf_elf_gnu_build_id(elf, &id);
    if (length < 2)
        return NULL;
    char candidate[PATH_MAX];
    struct pf_text text = PF_TEXT(candidate);
    pf_text_add(&text, "/usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < length; i++)
        pf_text_add(&text, "%s%02x", i == 1 ? "/" : "", ((const unsigned char *)id)[i]);
    pf_text_add(&text, ".debug");
    Elf *found = open_if_same_build(candidate, id, length);

    static const char *const around[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    GElf_Word checksum;
    const char *link = dw.dwelf_elf_gnu_debuglink(elf, &checksum);
    for (size_t i = 0; link && !found && i < PF_COUNT(around); i++) {
        pf_format(candidate, sizeof candidate, "%s%.*s%s%s", around[i][0], (int)(pf_base_name(path) - path),
                  path, around[i][1], link);
        found = open_if_same_build(candidate, id, length);
    }
    return found;
}

Dwarf *pf_debug_info_open(Elf *elf)
{
    return elf && !pf_debug_info_trouble() ? dw.dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

void pf_debug_info_close(Dwarf *dwarf)
{
    if (dwarf)
        dw.dwarf_end(dwarf);
}

/* Compilation units are searched linearly, since clang writes no .debug_aranges. */
static bool next_unit(Dwarf *dwarf, Dwarf_Off *offset, Dwarf_Die *out)
{
    Dwarf_Off start = *offset;
    size_t header;
    return dwarf && dw.dwarf_nextcu(dwarf, start, offset, &header, NULL, NULL, NULL) == 0 &&
           dw.dwarf_offdie(dwarf, start + header, out);
}

/* Stores the scopes that contain `address`, outermost first, and returns their number. An outlined parallel
 * region may be nested in a function whose ranges do not contain it, and a Fortran module has no ranges at
 * all. */
static size_t find_scopes(Dwarf_Die *parent, uint64_t address, Dwarf_Die *out, size_t room)
{
    Dwarf_Die child;
    for (int end = room ? dw.dwarf_child(parent, &child) : 1; !end;
         end = dw.dwarf_siblingof(&child, &child)) {
        int tag = dw.dwarf_tag(&child);
        bool encloses = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
                        tag == DW_TAG_namespace;
        bool holds = dw.dwarf_haspc(&child, address) == 1;
        size_t inner = holds || encloses ? find_scopes(&child, address, out + 1, room - 1) : 0;
        if (holds || inner) {
            *out = child;
            return 1 + inner;
        }
    }
    return 0;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dw.dwarf_formudata(dw.dwarf_attr(die, name, &attribute), &value);
    return value;
}

static size_t lines_in(Dwarf_Die *unit, uint64_t address, struct pf_source_line *out, size_t most)
{
    Dwarf_Line *line = dw.dwarf_getsrc_die(unit, address);
    Dwarf_Files *files;
    size_t file_count, count = 1;
    *out = (struct pf_source_line){.file = line ? dw.dwarf_linesrc(line, NULL, NULL) : NULL};
    if (!out->file || dw.dwarf_lineno(line, &out->line) != 0 ||
        dw.dwarf_getsrcfiles(unit, &files, &file_count) != 0)
        return 0;
    Dwarf_Die scopes[DEEPEST_SCOPE];
    for (size_t i = find_scopes(unit, address, scopes, DEEPEST_SCOPE); i-- > 0 && count < most;) {
        if (dw.dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *file = dw.dwarf_filesrc(files, number_in(&scopes[i], DW_AT_call_file), NULL, NULL);
        if (!file)
            break;
        out[count - 1].function = dw.dwarf_diename(&scopes[i]);
        out[count++] =
            (struct pf_source_line){.file = file, .line = (int)number_in(&scopes[i], DW_AT_call_line)};
    }
    return count;
}

size_t pf_debug_info_lines(Dwarf *dwarf, uint64_t address, struct pf_source_line *out, size_t most)
{
    Dwarf_Die unit;
    for (Dwarf_Off offset = 0; next_unit(dwarf, &offset, &unit);)
        if (dw.dwarf_haspc(&unit, address) == 1)
            return lines_in(&unit, address, out, most);
    return 0;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *out)
{
    Dwarf_Attribute attribute;
    return dw.dwarf_formref_die(dw.dwarf_attr(die, DW_AT_type, &attribute), out);
}

/* gfortran gives the members no addresses, so each is put after the last, aligned as its elements are. */
static bool next_member(Dwarf_Die *die, struct pf_symbol *member)
{
    Dwarf_Die type;
    Dwarf_Word size, element_size;
    if (!type_of(die, &type) || dw.dwarf_aggregate_size(&type, &size) != 0 ||
        (dw.dwarf_tag(&type) == DW_TAG_array_type && !type_of(&type, &type)) ||
        dw.dwarf_aggregate_size(&type, &element_size) != 0 || !element_size)
        return false;
    size_t alignment =
        dw.dwarf_tag(&type) == DW_TAG_string_type ? 1 : pf_min(element_size & -element_size, 8);
    *member = (struct pf_symbol){dw.dwarf_diename(die),
                                 pf_align_up(member->address + member->size, alignment), size, false};
    return member->name;
}

/* Returns the block's size, or 0. */
static uint64_t lay_out(Dwarf_Die *die, const struct pf_symbol *block, pf_member_visitor *visit,
                        void *context)
{
    Dwarf_Die child;
    struct pf_symbol member = {0};
    for (int end = dw.dwarf_child(die, &child); !end; end = dw.dwarf_siblingof(&child, &child)) {
        if (!next_member(&child, &member))
            return 0;
        if (visit)
            visit(block, &member, context);
    }
    return member.address + member.size;
}

static void visit_members(Dwarf_Die *die, unsigned depth, pf_member_visitor *visit, void *context)
{
    if (dw.dwarf_tag(die) == DW_TAG_common_block) {
        struct pf_symbol block = {.name = dw.dwarf_diename(die), .size = lay_out(die, NULL, NULL, NULL)};
        if (block.name && block.size)
            lay_out(die, &block, visit, context);
        return;
    }
    Dwarf_Die child;
    for (int end = depth ? dw.dwarf_child(die, &child) : 1; !end; end = dw.dwarf_siblingof(&child, &child))
        visit_members(&child, depth - 1, visit, context);
}

void pf_debug_info_each_common_member(Dwarf *dwarf, pf_member_visitor *visit, void *context)
{
    Dwarf_Die unit;
    for (Dwarf_Off offset = 0; next_unit(dwarf, &offset, &unit);) {
        enum { FORTRAN_18 = 0x2d };
        int language = dw.dwarf_srclang(&unit);
        if (language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
            language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08 || language == FORTRAN_18)
            visit_members(&unit, 5, visit, context);
    }
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *pf_debug_info_trouble(void)
{
    return "this pagefit was built without libdw, so there are no source lines";
}

struct Elf *pf_debug_info_find_file(struct Elf *elf, const char *path)
{
    return NULL;
}

struct Dwarf *pf_debug_info_open(struct Elf *elf)
{
    return NULL;
}

void pf_debug_info_close(struct Dwarf *dwarf)
{
}

size_t pf_debug_info_lines(struct Dwarf *dwarf, uint64_t address, struct pf_source_line *out, size_t most)
{
    return 0;
}

void pf_debug_info_each_common_member(struct Dwarf *dwarf, pf_member_visitor *visit, void *context)
{
}

#endif
