/* The three kinds of page. */
#pragma once

#include "cli/report/merge.h"

#include <stdio.h>

void pf_html_run(FILE *out, const struct pf_report *report, const char *file);
void pf_html_job(FILE *out, const struct pf_merge *merge);
void pf_html_tuning(FILE *out, const json_t *tuning);
