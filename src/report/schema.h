/* Describes a struct as JSON, in a table with one row for each field. Writing it (report/encode.h), reading
 * and checking it (cli/report/decode.h) and adding two of it up (pf_merge) all follow that table. */
#pragma once

#include "base/util.h"

enum pf_field_type {
    /* The member is an integer or an enum, of any size. The type sets the most that a file may hold. */
    PF_FIELD_COUNT,
    PF_FIELD_BYTES,
    PF_FIELD_MILLISECONDS,
    PF_FIELD_PERCENT,
    PF_FIELD_INDEX, /* an int; -1 is null */
    PF_FIELD_FLAG,
    PF_FIELD_ENUM, /* written as its `name` */

    PF_FIELD_REAL, /* a double, which is derived; null if it is negative */
    PF_FIELD_TEXT, /* an array of char; "" is null */

    /* The member holds items, which `members` describes. */
    PF_FIELD_OBJECT, /* one item */
    PF_FIELD_LIST,   /* an array of objects */
    PF_FIELD_KEYED,  /* an object with a member for each item: its key is the `name` of the item's index, and
                        its value is the first field in `members` */
};

/* What becomes of a field when reports are added up. */
enum pf_merge_rule {
    PF_MERGE_NONE, /* it belongs to one process, or is worked out from other fields */
    PF_MERGE_SUM,
    PF_MERGE_MAX,    /* of flags: any */
    PF_MERGE_FIRST,  /* of texts that are not empty, the first in alphabetical order */
    PF_MERGE_SAME,   /* a text that all share, or else `mixed` */
    PF_MERGE_ITEMS,  /* item by item, or else through the adapter's `put` */
    PF_MERGE_CUSTOM, /* by `merge_with` */
};

/* For items that the struct does not hold in the form that JSON has. `owner` is the struct with the field,
 * and `root` the outermost one. */
struct pf_adapter {
    /* Fills `item`, which is all zeroes. Returns false if a list has no item at `index`. */
    bool (*get)(const void *root, const void *owner, size_t index, void *item);
    /* Stores an item that was read or merged. Returns NULL, or a clause that says why it is impossible. */
    const char *(*put)(void *owner, size_t index, const void *item);
    size_t first; /* the index that they are given for the first item */
};

/* A table ends with a row of zeroes. */
struct pf_field {
    const char *key; /* NULL for an object whose members go into the enclosing one */
    const struct pf_field *members;
    const struct pf_adapter *adapter;
    const char *(*name)(unsigned value);
    void (*merge_with)(void *total_owner, const void *part_owner, bool first);
    const char *mixed;     /* NULL for "" */
    const char *if_empty;  /* what is written for an empty text */
    uint32_t offset, size; /* of the member, or of the first item */
    uint32_t count_offset; /* of a list's length, a size_t */
    uint32_t known_offset; /* of an integer that is 0 when the field is null, if there is a `known_size` */
    uint16_t capacity;     /* the most items, or the number of an enum's values */
    uint16_t other;        /* the enum's value for a name that it lacks */
    uint8_t known_size;
    enum pf_field_type type : 8;
    enum pf_merge_rule merge : 8;
    bool zero_is_null : 1; /* or an empty list */
    bool needs_all : 1;    /* a total that left out a report would mislead, so it is then null */
    bool derived : 1;      /* it is written, and never read */
    bool required : 1;
    bool at_least_one : 1;
};

/* The parts of a row. `PF_OWNER` is the type of the struct that the table describes. */
#define PF_SIZE_OF(member) sizeof(__typeof__(((PF_OWNER *)0)->member))
#define PF_AT(member) .offset = offsetof(PF_OWNER, member), .size = PF_SIZE_OF(member)
#define PF_IF(member) .known_offset = offsetof(PF_OWNER, member), .known_size = PF_SIZE_OF(member)
#define PF_ARRAY(array) PF_AT(array[0]), .capacity = PF_COUNT(((PF_OWNER *)0)->array) /* NOLINT */
#define PF_LENGTH(member) .count_offset = offsetof(PF_OWNER, member)
#define PF_THROUGH(functions, item, most)                                                                    \
    .adapter = &(functions),                                                                                 \
    .size = sizeof(char[sizeof(item) <= sizeof(union pf_item) ? (int)sizeof(item) : -1]), .capacity = (most)

#define PF_ROW(name, kind, rule, ...)                                                                        \
    {                                                                                                        \
        name, .type = PF_FIELD_##kind, .merge = PF_MERGE_##rule, __VA_ARGS__                                 \
    }
#define PF_OR_NULL .zero_is_null = true
#define PF_DERIVED .derived = true

/* An integer member, of 1, 4 or 8 bytes. */
uint64_t pf_field_load(const void *member, size_t size);
void pf_field_store(void *member, size_t size, uint64_t value);

/* False if the field is null because of its PF_IF. */
bool pf_field_is_known(const struct pf_field *field, const void *owner);

/* Room for any adapter's item. */
union pf_item {
    max_align_t alignment;
    char bytes[768];
};

/* The item at `index` of a field that holds items, or NULL if a list has none there. An adapter builds it in
 * `scratch`. */
const void *pf_field_item(const struct pf_field *field, const void *root, const void *owner, size_t index,
                          union pf_item *scratch);

/* Adds `part` to `total`, which is all zeroes if this is the `first`. Sums stop at the member's limit. */
void pf_merge(const struct pf_field *fields, void *total, const void *part, bool first);
