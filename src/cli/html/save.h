/* `pagefit report --html`: writes the page. */
#pragma once

#include "cli/report/merge.h"

/* Dies if `path` looks like a report, which the page would replace. */
void pf_html_check_path(const char *path);

/* The page of the tuning if there is one, and else of the reports. */
void pf_html_save(const struct pf_merge *merge, const json_t *tuning, const char *path);
