/* Reads JSON into a struct, and checks it, by the table that describes the struct. */
#pragma once

#include "base/text.h"
#include "report/schema.h"

#include <jansson.h>

/* Fills `root`, which is all zeroes. Unknown members are passed over, and absent ones read as unknown.
 * Returns false, with a clause in `problem`, if a known member has a value that it cannot have. */
bool pf_decode(const struct pf_field *fields, const json_t *json, void *root, struct pf_text *problem);
