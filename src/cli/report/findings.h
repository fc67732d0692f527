/* What stands out among the reports of a job. */
#pragma once

#include "cli/report/merge.h"

/* Fills `findings`, `missing_ranks` and each row's `odd`. */
void pf_merge_examine(struct pf_merge *merge);
