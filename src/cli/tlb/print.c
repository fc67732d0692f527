/* The findings of `pagefit tlb`, as a table and as JSON. */
#include "cli/tlb/curves.h"

#include "cli/json_output.h"
#include "report/words.h"

#include <stdio.h>

/* Each says nothing unless it applies. */

static void note_pieces(const struct pf_tlb_size *size, struct pf_text *out)
{
    if (size->held == PF_TLB_SPLIT)
        pf_text_add(out,
                    "The kernel gave %s pages, but the TLB holds them in base-size pieces, so they reach no "
                    "further than base pages. %s",
                    pf_size_word(size->page_size).text,
                    size->page_size < 2 * PF_MIB
                        ? "This CPU has no entries of that size, or a hypervisor undoes them."
                        : "A hypervisor causes that when its own pages are small. They still shorten the "
                          "walk after a miss.");
}

static void note_knees(const struct pf_tlb_size *size, struct pf_text *out)
{
    if (size->levels.count < PF_TLB_LEVELS)
        pf_text_add(
            out, "%s knee was seen up to %s pages of %s: %s.", size->levels.count ? "Only one" : "No",
            pf_count_word(size->points[size->point_count - 1].pages).text, pf_size_word(size->page_size).text,
            !size->levels.count ? "the TLB holds more, the machine is too busy, or the CPU is emulated"
            : size->held == PF_TLB_SPLIT
                ? "pieces that lie a whole page apart crowd into a few sets of the second level"
                : "no second level holds this size, or it holds more, or noise hid its end");
}

static void note_rounds(const struct pf_tlb_size *size, struct pf_text *out)
{
    if (size->rounds < 5)
        pf_text_add(out, "The time allowed only %u round%s on %s pages; --seconds gives more.", size->rounds,
                    size->rounds > 1 ? "s" : "", pf_size_word(size->page_size).text);
}

void pf_tlb_each_note(const struct pf_tlb *tlb, void (*visit)(const char *note, void *context), void *context)
{
    static void (*const writers[])(const struct pf_tlb_size *, struct pf_text *) = {note_pieces, note_knees,
                                                                                    note_rounds};
    for (const struct pf_tlb_size *size = tlb->sizes; size < tlb->sizes + tlb->size_count; size++) {
        for (size_t i = 0; i < PF_COUNT(writers) && size->point_count; i++) {
            char note[400];
            struct pf_text text = PF_TEXT(note);
            writers[i](size, &text);
            if (text.length)
                visit(note, context);
        }
    }
    if (tlb->geometry.hypervisor)
        visit("This is a virtual machine. A walk goes through the host's page tables too, so a miss costs "
              "more than on bare "
              "metal. CPUID says what the hypervisor wants, and another guest on the same core may take "
              "entries.",
              context);
    else if (!tlb->geometry.has_cpuid)
        visit("This CPU does not tell programs the size of its TLB, nor whether it is virtual. Under a "
              "hypervisor a miss costs "
              "more, since a walk goes through the host's page tables too.",
              context);
}

static void print_wrapped(const char *note, void *context)
{
    enum { WIDTH = 100 };
    (void)context;
    size_t column = 0;
    for (struct pf_slice rest = pf_slice_of(note), word; pf_slice_split(&rest, " ", &word);) {
        bool wraps = column + 1 + word.length > WIDTH;
        printf("%s%.*s", !column ? "- " : wraps ? "\n  " : " ", PF_SLICE_ARGS(word));
        column = (!column || wraps ? 2 : column + 1) + word.length;
    }
    putchar('\n');
}

#define ROW "%-12s %5s %9s %9s %11s %10s\n"

static void print_levels(const struct pf_tlb *tlb, const struct pf_tlb_size *size)
{
    char name[32];
    pf_format(name, sizeof name, "%s %s", pf_size_word(size->page_size).text,
              size->source == PF_SOURCE_THP ? "THP" : pf_source_name(size->source));
    if (*size->unavailable) {
        printf("%-12s not measured: %s\n", name, size->unavailable);
        return;
    }
    for (unsigned i = 0; i < PF_TLB_LEVELS && (!i || i < size->levels.count || size->cpuid_entries[i]); i++) {
        const struct pf_tlb_level *level = i < size->levels.count ? &size->levels.of[i] : NULL;
        char cost[32];
        pf_format(cost, sizeof cost, level ? "%.1f ns" : "-", level ? level->miss_ns : 0);
        printf(ROW, i ? "" : name, pf_count_word(i + 1).text,
               level ? pf_count_word(level->entries).text : "no knee",
               size->cpuid_entries[i] ? pf_count_word(size->cpuid_entries[i]).text : "-",
               level ? pf_bytes_word(level->entries * pf_tlb_entry_bytes(tlb, size)).text : "-", cost);
    }
}

void pf_tlb_print_text(const struct pf_tlb *tlb)
{
    pf_tlb_plot(tlb);
    printf(ROW, "pages", "level", "entries", "CPUID", "reach", "miss cost");
    for (size_t i = 0; i < tlb->size_count; i++)
        print_levels(tlb, &tlb->sizes[i]);
    putchar('\n');
    pf_tlb_each_note(tlb, print_wrapped, NULL);
}

static json_t *point_json(const struct pf_tlb_point *point)
{
    return json_pack("{sI sf sf sf}", "pages", (json_int_t)point->pages, "spread_ns", point->spread_ns,
                     "packed_ns", point->packed_ns, "cost_ns", point->cost_ns);
}

static json_t *size_json(const struct pf_tlb *tlb, const struct pf_tlb_size *size)
{
    json_t *levels = json_array(), *cpuid_entries = json_array(), *points = json_array();
    for (const struct pf_tlb_level *level = size->levels.of; level < size->levels.of + size->levels.count;
         level++) {
        size_t reach = level->entries * pf_tlb_entry_bytes(tlb, size);
        json_array_append_new(levels, json_pack("{sI sI sf}", "entries", (json_int_t)level->entries,
                                                "reach_bytes", (json_int_t)reach, "miss_ns", level->miss_ns));
    }
    for (size_t i = 0; i < PF_TLB_LEVELS; i++)
        json_array_append_new(cpuid_entries,
                              size->cpuid_entries[i] ? json_integer(size->cpuid_entries[i]) : json_null());
    for (size_t i = 0; i < size->point_count; i++)
        json_array_append_new(points, point_json(&size->points[i]));
    const struct pf_json_member members[] = {
        {"page_size", json_integer((json_int_t)size->page_size)},
        {"source", json_string(pf_source_name(size->source))},
        {"unavailable", pf_json_text(size->unavailable)},
        {"confirmed_by", pf_json_text(size->proof)},
        {"rounds", json_integer(size->rounds)},
        {"levels", levels},
        {"cpuid_entries", cpuid_entries},
        {"split", size->held == PF_TLB_UNTOLD ? json_null() : json_boolean(size->held == PF_TLB_SPLIT)},
        {"pieces", size->pieces.pages ? point_json(&size->pieces) : json_null()},
        {"points", points},
    };
    return pf_json_object(members, PF_COUNT(members));
}

static void append_note(const char *note, void *notes)
{
    json_array_append_new(notes, json_string(note));
}

void pf_tlb_print_json(const struct pf_tlb *tlb)
{
    json_t *sizes = json_array(), *notes = json_array();
    for (size_t i = 0; i < tlb->size_count; i++)
        json_array_append_new(sizes, size_json(tlb, &tlb->sizes[i]));
    pf_tlb_each_note(tlb, append_note, notes);
    const struct pf_json_member members[] = {
        {"format", json_integer(1)},
        {"kind", json_string("tlb")},
        {"cpu", tlb->cpu < 0 ? json_null() : json_integer(tlb->cpu)},
        {"hypervisor", tlb->geometry.has_cpuid ? json_boolean(tlb->geometry.hypervisor) : json_null()},
        {"sizes", sizes},
        {"notes", notes},
    };
    pf_json_print(pf_json_object(members, PF_COUNT(members)));
}
