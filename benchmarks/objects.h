/* Small heap objects of mixed sizes. Each has a tag at both ends, which shows if two of them overlap. */
#pragma once

#include "harness.h"
#include "random.h"

#include <stdlib.h>

#ifdef OBJECTS_BY_NEW
void *object_allocate(size_t bytes);
void object_release(void *block, size_t bytes);
#else
#define object_allocate allocate
#define object_release(block, bytes) free(block)
#endif

struct object {
    uint64_t *words;
    uint64_t tag;
};

/* From 16 to 520 bytes. */
static inline size_t object_words(uint64_t tag)
{
    return 2 + tag % 64;
}

static inline struct object object_new(uint64_t tag)
{
    uint64_t *words = object_allocate(object_words(tag) * sizeof *words);
    words[0] = words[object_words(tag) - 1] = tag;
    return (struct object){words, tag};
}

/* Returns whether the object was damaged. */
static inline bool object_free(struct object object)
{
    bool damaged = object.words[0] != object.tag || object.words[object_words(object.tag) - 1] != object.tag;
    object_release(object.words, object_words(object.tag) * sizeof *object.words);
    return damaged;
}

static inline struct object *objects_new(size_t count, uint64_t *state)
{
    struct object *objects = allocate(count * sizeof *objects);
    for (size_t i = 0; i < count; i++)
        objects[i] = object_new(next_random(state));
    return objects;
}

/* Returns how many were damaged. */
static inline size_t objects_free(size_t count, struct object *objects)
{
    size_t damaged = 0;
    for (size_t i = 0; i < count; i++)
        damaged += object_free(objects[i]);
    free(objects);
    return damaged;
}
