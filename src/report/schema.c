#include "report/schema.h"

#include "base/text.h"

#include <string.h>

uint64_t pf_field_load(const void *member, size_t size)
{
    return size == 1   ? *(const uint8_t *)member
           : size == 4 ? *(const uint32_t *)member
                       : *(const uint64_t *)member;
}

void pf_field_store(void *member, size_t size, uint64_t value)
{
    if (size == 1)
        *(uint8_t *)member = (uint8_t)value;
    else if (size == 4)
        *(uint32_t *)member = (uint32_t)value;
    else
        *(uint64_t *)member = value;
}

bool pf_field_is_known(const struct pf_field *field, const void *owner)
{
    return !field->known_size || pf_field_load((const char *)owner + field->known_offset, field->known_size);
}

const void *pf_field_item(const struct pf_field *field, const void *root, const void *owner, size_t index,
                          union pf_item *scratch)
{
    if (field->adapter)
        return field->adapter->get(root, owner, field->adapter->first + index,
                                   memset(scratch, 0, field->size))
                   ? scratch
                   : NULL;
    if (field->type == PF_FIELD_LIST && index >= *(const size_t *)((const char *)owner + field->count_offset))
        return NULL;
    return (const char *)owner + field->offset + index * field->size;
}

static void merge_field(const struct pf_field *field, char *total, const char *part, bool first);

static void merge_item(const struct pf_field *field, void *total, const void *part, bool first)
{
    if (field->type == PF_FIELD_KEYED)
        merge_field(field->members, total, part, first);
    else
        pf_merge(field->members, total, part, first);
}

static void merge_items(const struct pf_field *field, char *total, const void *part, bool first)
{
    union pf_item scratch;
    for (size_t i = 0; i < pf_max(field->capacity, 1); i++) {
        const void *item = pf_field_item(field, part, part, i, &scratch);
        if (!field->adapter)
            merge_item(field, total + field->offset + i * field->size, item, first);
        else if (item)
            field->adapter->put(total, i, item);
    }
}

static void merge_text(const struct pf_field *field, char *total, const char *part, bool first)
{
    if (field->merge == PF_MERGE_FIRST ? *part && (!*total || strcmp(part, total) < 0) : first)
        memcpy(total, part, field->size);
    else if (field->merge == PF_MERGE_SAME && strcmp(total, part) != 0)
        pf_format(total, field->size, "%s", field->mixed ? field->mixed : "");
}

static void merge_integer(const struct pf_field *field, void *total, const void *part)
{
    uint64_t a = pf_field_load(total, field->size), b = pf_field_load(part, field->size);
    uint64_t limit = field->size == 8 ? UINT64_MAX : INT32_MAX;
    if (field->merge == PF_MERGE_SUM)
        pf_field_store(total, field->size, b > limit - a ? limit : a + b);
    else if (b > a)
        pf_field_store(total, field->size, b);
}

static void merge_field(const struct pf_field *field, char *total, const char *part, bool first)
{
    if (field->known_size && field->merge != PF_MERGE_CUSTOM) {
        bool had = pf_field_is_known(field, total), has = pf_field_is_known(field, part);
        pf_field_store(total + field->known_offset, field->known_size,
                       field->needs_all ? (first || had) && has : had || has);
        if (!has)
            return;
        first = !had;
    }
    if (field->merge == PF_MERGE_CUSTOM)
        field->merge_with(total, part, first);
    else if (field->merge == PF_MERGE_ITEMS)
        merge_items(field, total, part, first);
    else if (field->type == PF_FIELD_TEXT)
        merge_text(field, total + field->offset, part + field->offset, first);
    else
        merge_integer(field, total + field->offset, part + field->offset);
}

void pf_merge(const struct pf_field *fields, void *total, const void *part, bool first)
{
    for (const struct pf_field *field = fields; field->size; field++)
        if (field->merge != PF_MERGE_NONE)
            merge_field(field, total, part, first);
}
