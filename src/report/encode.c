#include "report/encode.h"

#include "base/library.h"
#include "report/words.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

/* Every call goes through this table. The program may hold json-c, which exports some of the same names,
 * and the inline helpers of jansson.h, json_decref among them, would call whatever has the name. */
#define SYMBOLS(X) X(json_pack) X(json_array_append_new) X(json_object_set_new) X(json_dumpb) X(json_delete)
static struct {
    SYMBOLS(PF_LIBRARY_POINTER)
} jansson;

static bool load_jansson(void)
{
    static const char *const files[] = {"libjansson.so.4", "libjansson.so", NULL};
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    return pf_library_load(files, names, &jansson) == 0;
}

/* Each function that returns a value returns a new reference, or NULL when memory has run out. */

static json_t *encode_text(const char *text)
{
    if (!text || !*text)
        return jansson.json_pack("n");
    char copy[512];
    pf_format(copy, sizeof copy, "%s", text);
    pf_report_make_printable(copy);
    return jansson.json_pack("s", copy);
}

static json_t *encode_integer(const struct pf_field *field, const void *member)
{
    uint64_t value = pf_field_load(member, field->size);
    if (field->type == PF_FIELD_FLAG)
        return jansson.json_pack("b", value != 0);
    if (field->type == PF_FIELD_ENUM)
        return encode_text(field->name((unsigned)value));
    if (field->at_least_one && !value)
        value = 1;
    if (field->type == PF_FIELD_INDEX ? *(const int *)member < 0 : field->zero_is_null && !value)
        return jansson.json_pack("n");
    return jansson.json_pack("I", (json_int_t)(value > INT64_MAX ? INT64_MAX : value));
}

/* Deletes a container that could not be filled. */
static json_t *finish(json_t *container, bool filled)
{
    if (container && !filled)
        jansson.json_delete(container);
    return filled ? container : NULL;
}

static json_t *encode_value(const struct pf_field *field, const void *root, const void *owner);
static bool add_members(json_t *object, const struct pf_field *fields, const void *root, const void *owner);

static json_t *encode_object(const struct pf_field *fields, const void *root, const void *owner)
{
    json_t *object = jansson.json_pack("{}");
    return finish(object, object && add_members(object, fields, root, owner));
}

/* Returns how many it added, or -1. */
static int add_items(json_t *container, const struct pf_field *field, const void *root, const void *owner)
{
    union pf_item scratch;
    int count = 0;
    for (unsigned i = 0; i < pf_max(field->capacity, 1); i++) {
        const void *item = pf_field_item(field, root, owner, i, &scratch);
        if (!item)
            continue;
        int error;
        if (field->type == PF_FIELD_LIST)
            error = jansson.json_array_append_new(container, encode_object(field->members, root, item));
        else if (field->type == PF_FIELD_KEYED)
            error = jansson.json_object_set_new(container, field->name(i),
                                                encode_value(field->members, root, item));
        else
            error = !add_members(container, field->members, root, item);
        if (error)
            return -1;
        count++;
    }
    return count;
}

static json_t *encode_items(const struct pf_field *field, const void *root, const void *owner)
{
    json_t *container = jansson.json_pack(field->type == PF_FIELD_LIST ? "[]" : "{}");
    int count = container ? add_items(container, field, root, owner) : -1;
    if (count || !field->zero_is_null)
        return finish(container, count >= 0);
    jansson.json_delete(container);
    return jansson.json_pack("n");
}

static json_t *encode_value(const struct pf_field *field, const void *root, const void *owner)
{
    const char *member = (const char *)owner + field->offset;
    if (!pf_field_is_known(field, owner))
        return jansson.json_pack("n");
    switch (field->type) {
    case PF_FIELD_REAL:
        return *(const double *)member < 0 ? jansson.json_pack("n")
                                           : jansson.json_pack("f", *(const double *)member);
    case PF_FIELD_TEXT:
        return encode_text(*member ? member : field->if_empty);
    case PF_FIELD_OBJECT:
    case PF_FIELD_LIST:
    case PF_FIELD_KEYED:
        return encode_items(field, root, owner);
    default:
        return encode_integer(field, member);
    }
}

static bool add_members(json_t *object, const struct pf_field *fields, const void *root, const void *owner)
{
    for (const struct pf_field *field = fields; field->size; field++)
        if (field->key
                ? jansson.json_object_set_new(object, field->key, encode_value(field, root, owner)) != 0
                : add_items(object, field, root, owner) < 0)
            return false;
    return true;
}

json_t *pf_encode(const struct pf_field *fields, const void *root)
{
    return load_jansson() ? encode_object(fields, root, root) : NULL;
}

int pf_encode_text(const struct pf_field *fields, const void *root, char **out)
{
    if (!load_jansson())
        return -ELIBACC;
    json_t *value = encode_object(fields, root, root);
    if (!value)
        return -ENOMEM;
    /* The buffer is ours, since the program may have given jansson an allocator of its own. */
    size_t length = jansson.json_dumpb(value, NULL, 0, PF_REPORT_JSON_FLAGS);
    char *buffer = length ? calloc(length + 2, 1) : NULL;
    bool done = buffer && jansson.json_dumpb(value, buffer, length, PF_REPORT_JSON_FLAGS) == length;
    jansson.json_delete(value);
    if (!done) {
        free(buffer);
        return -ENOMEM;
    }
    buffer[length] = '\n';
    *out = buffer;
    return 0;
}
