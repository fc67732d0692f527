#include "cli/report/decode.h"

#include "report/words.h"

#include <limits.h>
#include <string.h>

/* Only the first problem is recorded, and the reading goes on. */
struct decoder {
    const void *root;
    struct pf_text *problem;
};

static void complain(struct decoder decoder, const char *key, const char *expected)
{
    if (!decoder.problem->length)
        pf_text_add(decoder.problem, "\"%s\" is not %s", key, expected);
}

/* What a value of the wrong type should have been, or NULL. */
static const char *expectation(const struct pf_field *field, const json_t *value)
{
    switch (field->type) {
    case PF_FIELD_FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case PF_FIELD_ENUM:
    case PF_FIELD_TEXT:
        return json_is_string(value) ? NULL : "a string";
    case PF_FIELD_OBJECT:
    case PF_FIELD_KEYED:
        return json_is_object(value) ? NULL : "an object";
    case PF_FIELD_LIST:
        return json_is_array(value) ? NULL : "an array";
    default:
        return json_is_integer(value) ? NULL : "a whole number";
    }
}

/* No process maps more or runs longer, and sums of such figures do not overflow. */
static json_int_t most_of(const struct pf_field *field)
{
    if (field->type == PF_FIELD_BYTES || field->type == PF_FIELD_MILLISECONDS)
        return (json_int_t)1 << (field->type == PF_FIELD_BYTES ? 56 : 48);
    return field->type == PF_FIELD_PERCENT ? 100
           : field->size == 8              ? INT64_MAX
                                           : INT_MAX - (field->type == PF_FIELD_INDEX);
}

static uint64_t integer_of(struct decoder decoder, const struct pf_field *field, const char *key,
                           const json_t *value)
{
    if (field->type == PF_FIELD_FLAG)
        return json_is_true(value);
    if (field->type == PF_FIELD_ENUM) {
        for (unsigned i = 0; value && i < field->capacity; i++)
            if (strcmp(json_string_value(value), field->name(i)) == 0)
                return i;
        return field->other;
    }
    json_int_t least = field->type == PF_FIELD_INDEX ? -1 : 0,
               number = value ? json_integer_value(value) : least;
    if (number >= least && number <= most_of(field))
        return (uint64_t)number;
    complain(decoder, key, "in a possible range");
    return 0;
}

static void decode_value(struct decoder decoder, const struct pf_field *field, const char *key,
                         const json_t *value, char *owner);

static void decode_members(struct decoder decoder, const struct pf_field *fields, const json_t *object,
                           char *owner)
{
    for (const struct pf_field *field = fields; field->size; field++)
        if (!field->derived)
            decode_value(decoder, field, field->key,
                         field->key ? json_object_get(object, field->key) : object, owner);
}

static void decode_items(struct decoder decoder, const struct pf_field *field, const char *key,
                         const json_t *value, char *owner)
{
    bool is_list = field->type == PF_FIELD_LIST;
    size_t count = is_list ? json_array_size(value) : pf_max(field->capacity, 1);
    /* An adapter that counts from 0 finds each item's place itself. */
    if (!field->adapter || field->adapter->first)
        count = pf_min(count, pf_max(field->capacity, 1));
    if (is_list && !field->adapter)
        *(size_t *)(owner + field->count_offset) = count;
    for (size_t i = 0; i < count; i++) {
        union pf_item scratch;
        char *item =
            field->adapter ? memset(&scratch, 0, field->size) : owner + field->offset + i * field->size;
        const json_t *from = is_list ? json_array_get(value, i) : value;
        if (is_list && !json_is_object(from))
            complain(decoder, key, "an array of objects");
        if (field->type == PF_FIELD_KEYED) {
            /* Other fields hold other properties of the same item. */
            pf_field_item(field, decoder.root, owner, i, &scratch);
            decode_value(decoder, field->members, field->name((unsigned)i),
                         json_object_get(from, field->name((unsigned)i)), item);
        } else {
            decode_members(decoder, field->members, from, item);
        }
        const char *fault =
            field->adapter ? field->adapter->put(owner, field->adapter->first + i, item) : NULL;
        if (fault && !decoder.problem->length)
            pf_text_add(decoder.problem, "%s", fault);
    }
}

static void decode_value(struct decoder decoder, const struct pf_field *field, const char *key,
                         const json_t *value, char *owner)
{
    if (json_is_null(value))
        value = NULL;
    const char *expected = value ? expectation(field, value) : field->required ? "there" : NULL;
    if (expected) {
        complain(decoder, key, expected);
        return;
    }
    if (value && !pf_field_is_known(field, owner))
        pf_field_store(owner + field->known_offset, field->known_size, 1);
    if (field->members) {
        if (value)
            decode_items(decoder, field, key, value, owner);
    } else if (field->type == PF_FIELD_TEXT) {
        pf_format(owner + field->offset, field->size, "%s",
                  value             ? json_string_value(value)
                  : field->if_empty ? field->if_empty
                                    : "");
        pf_report_make_printable(owner + field->offset);
    } else if (value || field->type == PF_FIELD_INDEX || field->type == PF_FIELD_ENUM) {
        pf_field_store(owner + field->offset, field->size, integer_of(decoder, field, key, value));
    }
}

bool pf_decode(const struct pf_field *fields, const json_t *json, void *root, struct pf_text *problem)
{
    decode_members((struct decoder){root, problem}, fields, json, root);
    return !problem->length;
}
