/* What large pages saved in page faults. Nothing here allocates. */
#pragma once

#include "report/report.h"

/* Fills `report->saved` from the rest of the report. It times a few hundred page faults if there is a saving.
 */
void pf_estimate_savings(struct pf_report *report, uint64_t page_faults);
