/* The temporary files of a run: its output, and the reports that pagefit leaves. */
#pragma once

#include "report/report.h"

#include <limits.h>
#include <stdio.h>

/* $TMPDIR, or /tmp. It holds no %, which --report would expand. */
const char *pf_scratch_parent(void);

/* A file there that has no name and is closed on exec; or NULL with errno set. */
FILE *pf_scratch_file(void);

/* A private folder for the reports of one run. */
struct pf_report_folder {
    char path[PATH_MAX];
    char file[PATH_MAX]; /* the value for --report */
};

/* If it is `shared`, ranks on other machines can reach it. A failure ends the process. */
void pf_report_folder_make(struct pf_report_folder *out, bool shared);

/* Calls `visit` for each report, and removes the folder. Returns false if a report was damaged. */
typedef void pf_report_visitor(const struct pf_report *report, void *context);
bool pf_report_folder_drain(const struct pf_report_folder *folder, pf_report_visitor *visit, void *context);
