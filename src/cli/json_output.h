/* JSON on standard output, for the commands that take --json. */
#pragma once

#include "cli/measure/stats.h"

#include <jansson.h>

struct pf_json_member {
    const char *key;
    json_t *value;
};

/* A new object, which takes over the values. */
json_t *pf_json_object(const struct pf_json_member *members, size_t count);

/* A string, or null if `text` is empty or NULL. A file's name need not be UTF-8, but JSON must. */
json_t *pf_json_text(const char *text);

/* A number, or null if it is not finite. */
json_t *pf_json_real(double value);

/* Adds the members that describe a comparison: `speedup`, its interval and its verdict. */
void pf_json_add_speedup(json_t *object, struct pf_interval speedup, enum pf_verdict verdict);

/* Prints `value`, and releases it. */
void pf_json_print(json_t *value);
