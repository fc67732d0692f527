/* A report's JSON, encoded in the probe. */
#pragma once

#include "report/report.h"

/* As pf_report_save, but it allocates nothing and takes no lock. Returns -ECHILD if the probe cannot be run.
 */
int pf_json_save_by_probe(const struct pf_report *report, const char *path);

/* The probe's side. Returns its exit status. */
int pf_json_serve(void);
