/* Writes a struct as JSON, by the table that describes it. It loads jansson on first use, and allocates. */
#pragma once

#include "report/schema.h"

/* For jansson. A rate has no seventeen digits to tell. */
#define PF_REPORT_JSON_FLAGS (JSON_INDENT(2) | JSON_REAL_PRECISION(10))

/* Returns a new reference, or NULL without jansson or memory. */
struct json_t *pf_encode(const struct pf_field *fields, const void *root);

/* Gives the JSON text, ending in a newline, for the caller to free. Returns 0, -ELIBACC or -ENOMEM. */
int pf_encode_text(const struct pf_field *fields, const void *root, char **out);
