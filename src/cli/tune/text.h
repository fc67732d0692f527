/* A tuning's JSON, fresh or saved, for reading. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Prints its table and its conclusion on stdout. Members that are absent or of another type show as unknown.
 */
void pf_tuning_print(const json_t *tuning);
