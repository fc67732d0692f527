/* Fills a report with what the parts of the runtime know of this process. Nothing here allocates. */
#pragma once

#include "report/report.h"

/* All but the threads, which must be there already. `abrupt` says that the caller may be a signal handler.
 * The caller has set `partial`, and a partial report leaves no notes behind. */
void pf_gather(struct pf_report *report, bool abrupt);

/* Where the threads ran. It notes a CPU that two shared. */
void pf_gather_binding(struct pf_report *report);

/* After that. A notable process has a team or large regions. To its job, one that has worked a while matters
 * too. */
bool pf_is_notable(const struct pf_report *report);
bool pf_matters_to_job(const struct pf_report *report);

/* After pf_gather. */
struct pf_process_row pf_row_of(const struct pf_report *report);

/* Steps of pf_gather: the counts, by thread too, and the times; and the nodes of pages. */
void pf_gather_counts(struct pf_report *report, bool abrupt);
void pf_gather_numa(struct pf_report *report);
