/* The merged reports on standard output, as a table and as JSON. */
#pragma once

#include "cli/report/merge.h"

void pf_merge_print_table(const struct pf_merge *merge);
void pf_merge_print_json(const struct pf_merge *merge);
