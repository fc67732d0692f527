/* Reads saved reports, one at a time. */
#pragma once

#include "report/report.h"

#include <jansson.h>

struct pf_saved {
    const char *file;               /* where it was first read from */
    json_t *json;                   /* as it was read, with the members that we do not know */
    const struct pf_report *report; /* what we do know of it; NULL for the result of `pagefit tune` */
};

/* Calls `visit` for the report or the tuning in a file, or for each report in a merged file. What it is given
 * lasts for the call. "-" is standard input. Returns false after printing what is wrong with the file. */
typedef void pf_saved_visitor(const struct pf_saved *saved, void *context);
bool pf_saved_read(const char *path, pf_saved_visitor *visit, void *context);
