/* What a tuning shows, for its table and for its page. A member that is absent or of another type is unknown.
 */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* "" or NAN if it is unknown. */
const char *pf_text_in(const json_t *object, const char *key);
double pf_number_in(const json_t *object, const char *key);

/* A member in words, or "-". */
typedef struct pf_word pf_cell_speller(const json_t *object, const char *key);
pf_cell_speller pf_count_cell, pf_duration_cell, pf_speedup_cell;

/* The figures of a ranked setting. */
enum { PF_TUNING_COLUMNS = 8 };
extern const struct pf_tuning_column {
    const char *heading, *key;
    pf_cell_speller *spell;
    int width;
} pf_tuning_columns[PF_TUNING_COLUMNS];

const char *pf_tuning_heading(const json_t *tuning, size_t column);
