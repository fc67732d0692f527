/* Fills a report with what the parts of the runtime know of this process. Nothing here allocates. */
#pragma once

#include "report/report.h"

/* All but the threads, which must be there already. `abrupt` is as for pf_results_write. */
void pf_gather(struct pf_report *report, bool abrupt);

/* Where the threads ran. It notes a CPU that two shared. */
void pf_gather_binding(struct pf_report_binding *out);

/* Steps of pf_gather: the counts, by thread too, and the times; and the nodes of pages. */
void pf_gather_counts(struct pf_report *report, bool abrupt);
void pf_gather_numa(struct pf_report *report);
