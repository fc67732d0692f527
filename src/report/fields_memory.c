/* The fields of the whole process's memory, its timeline, and the savings. */
#include "report/fields.h"

#include "report/words.h"

static const char *kind_key(unsigned kind)
{
    return pf_memory_kinds[kind].key;
}

/* clang-format off */

static const struct pf_field base_fields[] = {PF_ROW(NULL, BYTES, SUM, .size = sizeof(uint64_t))};

#define PF_OWNER struct pf_memory_use
const struct pf_field pf_memory_fields[] = {
    PF_ROW("anonymous_bytes", BYTES, SUM,   PF_AT(anonymous_bytes)),
    PF_ROW("large_bytes",     BYTES, SUM,   PF_AT(large_bytes)),
    PF_ROW("inferred",        FLAG,  MAX,   PF_AT(inferred)),
    PF_ROW("base_bytes",      KEYED, ITEMS, PF_ARRAY(base_bytes), .name = kind_key, .members = base_fields),
    PF_ROW("file_bytes",      BYTES, SUM,   PF_AT(file_bytes)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_moment
const struct pf_field pf_moment_fields[] = {
    PF_ROW("ms",              MILLISECONDS, NONE, PF_AT(ms)),
    PF_ROW("anonymous_bytes", BYTES,        NONE, PF_AT(anonymous_bytes)),
    PF_ROW("large_bytes",     BYTES,        NONE, PF_AT(large_bytes)),
    {0},
};
#undef PF_OWNER

#define PF_OWNER struct pf_report_savings
const struct pf_field pf_savings_fields[] = {
    PF_ROW("page_faults", COUNT,        SUM, PF_AT(faults)),
    PF_ROW("fault_ns",    COUNT,        MAX, PF_AT(fault_ns)),
    PF_ROW("cpu_ms",      MILLISECONDS, SUM, PF_AT(cpu_ms)),
    PF_ROW("at_most",     FLAG,         MAX, PF_AT(at_most)),
    PF_ROW("inferred",    FLAG,         NONE, PF_AT(known), PF_DERIVED),
    {0},
};
#undef PF_OWNER

/* clang-format on */
