#include "sample/names.h"

#include "base/parse.h"
#include "base/text.h"
#include "os/packages.h"
#include "sample/debug_info.h"
#include "sample/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INLINED = 24, MOST_BLOCKS = 128 };

static struct file {
    struct file *next;
    unsigned object;
    struct Elf *elf, *debug_elf;
    bool dwarf_tried;
    struct Dwarf *dwarf;
} * files;

const char *pf_names_trouble(void)
{
    static struct pf_missing_library missing;
    return pf_elf_loads() ? pf_debug_info_trouble()
                          : pf_os_say_missing(&missing, "libelf is not installed", "libelf1");
}

static struct file *file_of(unsigned object)
{
    static struct file none = {.dwarf_tried = true};
    struct file *file = files;
    while (file && file->object != object)
        file = file->next;
    if (file || !object || !(file = malloc(sizeof *file)))
        return file ? file : &none;
    const char *path = pf_object_file(object);
    *file = (struct file){.next = files, .object = object, .elf = path ? pf_elf_open(path) : NULL};
    if (file->elf)
        file->debug_elf = pf_debug_info_find_file(file->elf, pf_object_path(object));
    return files = file;
}

static struct Dwarf *dwarf_of(unsigned object)
{
    struct file *file = file_of(object);
    if (!file->dwarf_tried)
        file->dwarf = pf_debug_info_open(file->debug_elf ? file->debug_elf : file->elf);
    file->dwarf_tried = true;
    return file->dwarf;
}

void pf_names_close(void)
{
    for (struct file *next; files; files = next) {
        next = files->next;
        pf_debug_info_close(files->dwarf);
        pf_elf_close(files->debug_elf);
        pf_elf_close(files->elf);
        free(files);
    }
}

/* The locations in one object. */
struct search {
    struct pf_named_place *places, *end;
    bool functions;
    size_t block_count;
    struct pf_symbol blocks[MOST_BLOCKS]; /* their symbols that may be COMMON blocks */
};

static struct pf_named_place *first_from(const struct search *search, uint64_t offset)
{
    struct pf_named_place *low = search->places, *high = search->end;
    while (low < high) {
        struct pf_named_place *middle = low + (high - low) / 2;
        if (middle->place.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of two aliases, the shorter name is usually the public one. */
static void match_symbol(const struct pf_symbol *symbol, void *context)
{
    const struct search *search = context;
    if (symbol->is_function != search->functions)
        return;
    for (struct pf_named_place *named = first_from(search, symbol->address);
         named < search->end && named->place.offset - symbol->address < symbol->size; named++)
        if (!named->symbol.name || strlen(symbol->name) < strlen(named->symbol.name))
            named->symbol = *symbol;
}

/* Fortran compilers add underscores to a block's name. */
static bool is_block(const struct pf_symbol *symbol, const struct pf_symbol *block)
{
    size_t length = strlen(block->name);
    return strncmp(symbol->name, block->name, length) == 0 &&
           !symbol->name[length + strspn(symbol->name + length, "_")];
}

/* The first declaration of the block's full size is used. Any other size means that EQUIVALENCE or unusual
 * padding has put the members elsewhere. */
static void match_member(const struct pf_symbol *block, const struct pf_symbol *member, void *context)
{
    enum { PADDING = 16 };
    const struct search *search = context;
    for (const struct pf_symbol *symbol = search->blocks; symbol < search->blocks + search->block_count;
         symbol++) {
        if (!is_block(symbol, block) || symbol->size - block->size >= PADDING)
            continue;
        uint64_t start = symbol->address + member->address;
        for (struct pf_named_place *named = first_from(search, start);
             named < search->end && named->place.offset - start < member->size && !named->common_block;
             named++) {
            named->symbol = (struct pf_symbol){member->name, start, member->size, false};
            named->common_block = block->name;
        }
    }
}

static void find_common_members(struct search *search)
{
    const char *last = NULL;
    search->block_count = 0;
    for (const struct pf_named_place *named = search->places; named < search->end;
         last = named++->symbol.name) {
        const char *name = named->symbol.name;
        if (name && name != last && *name && name[strlen(name) - 1] == '_' &&
            search->block_count < MOST_BLOCKS)
            search->blocks[search->block_count++] = named->symbol;
    }
    if (search->block_count)
        pf_debug_info_each_common_member(dwarf_of(search->places->place.object), match_member, search);
}

static void find_in_object(struct search *search)
{
    const struct file *file = file_of(search->places->place.object);
    if (!file->elf)
        return;
    pf_elf_each_symbol(file->debug_elf && pf_elf_is_unstripped(file->debug_elf) ? file->debug_elf : file->elf,
                       match_symbol, search);
    if (!search->functions)
        find_common_members(search);
}

void pf_names_find(struct pf_named_place *places, size_t count, bool functions)
{
    for (struct search search = {.places = places, .end = places, .functions = functions};
         search.places < places + count; search.places = search.end) {
        while (search.end < places + count && search.end->place.object == search.places->place.object)
            search.end++;
        find_in_object(&search);
    }
}

static bool is_library_header(const char *file)
{
    return strncmp(file, "/usr/include/", 13) == 0 || strstr(file, "/include/c++/") ||
           (strstr(file, "/lib/") && strstr(file, "intrin.h"));
}

/* One frame of a call chain. */
struct frame {
    char function[sizeof((struct pf_spot *)NULL)->name], source[sizeof((struct pf_spot *)NULL)->source];
};

/* The inlined frames of an instruction, innermost first, without those from system headers. */
static size_t frames_at(const struct pf_named_place *named, struct frame *out, size_t most)
{
    struct pf_source_line lines[MOST_INLINED];
    size_t found =
               pf_debug_info_lines(dwarf_of(named->place.object), named->place.offset, lines, MOST_INLINED),
           count = 0;
    struct frame outermost = {0};
    if (named->symbol.name)
        pf_demangle(named->symbol.name, outermost.function, sizeof outermost.function);
    for (size_t i = 0; i < found && count < most; i++) {
        if (is_library_header(lines[i].file) || !lines[i].line)
            continue;
        pf_format(out[count].function, sizeof out->function, "%s",
                  lines[i].function ? lines[i].function : outermost.function);
        pf_format(out[count++].source, sizeof out->source, "%s:%d", pf_base_name(lines[i].file),
                  lines[i].line);
    }
    if (count || (named->symbol.name && pf_is_standard_library(named->symbol.name)))
        return count;
    pf_format(outermost.source, sizeof outermost.source, "%s+%#" PRIx64,
              pf_base_name(pf_object_path(named->place.object)), named->place.offset);
    *out = outermost;
    return named->place.object != 0;
}

static void name_object(unsigned object, struct pf_spot *out)
{
    pf_format(out->object, sizeof out->object, "%s", pf_base_name(pf_object_path(object)));
}

void pf_names_describe(const struct pf_named_place *named, struct pf_spot *out)
{
    name_object(named->place.object, out);
    out->address = named->symbol.address;
    if (named->common_block) {
        out->kind = PF_SPOT_COMMON;
        pf_format(out->name, sizeof out->name, "/%s/ %s",
                  strstr(named->common_block, "_BLNK_") ? "" : named->common_block, named->symbol.name);
    } else if (named->symbol.name) {
        pf_demangle(named->symbol.name, out->name, sizeof out->name);
    }
    struct frame frame;
    if (out->kind != PF_SPOT_FUNCTION)
        out->bytes = named->symbol.size;
    else if (frames_at(named, &frame, 1))
        memcpy(out->source, frame.source, sizeof out->source);
}

void pf_names_describe_site(const struct pf_site *site, struct pf_spot *out)
{
    struct frame frames[2];
    size_t count = 0;
    for (size_t i = 0; i < site->depth && count < PF_COUNT(frames); i++) {
        /* The call is just before the address that it returns to. */
        struct pf_named_place call = {.place = {site->frames[i].offset - 1, site->frames[i].object}};
        pf_names_find(&call, 1, true);
        if (!count)
            name_object(call.place.object, out);
        count += frames_at(&call, frames + count, PF_COUNT(frames) - count);
    }
    if (count) {
        memcpy(out->name, frames[0].function, sizeof out->name);
        memcpy(out->source, frames[0].source, sizeof out->source);
    }
    if (count > 1 && *frames[1].function)
        pf_format(out->caller, sizeof out->caller, "%.60s (%s)", frames[1].function, frames[1].source);
    else if (count > 1)
        pf_format(out->caller, sizeof out->caller, "%s", frames[1].source);
}
