/* Thread binding, as the rest of the runtime sees it. */
#pragma once

#include "report/report.h"

/* Steps of pf_runtime_start and pf_runtime_before_main, under the same rules. */
void pf_binding_start(void);
void pf_binding_before_main(void);

/* In the child of a fork. */
void pf_binding_after_fork(void);

/* Where the threads ran. Notes a CPU that two shared. It allocates nothing. */
void pf_binding_report(struct pf_report_binding *out);

/* pagefit_bind and pagefit_bind_thread. They work with and without the shim. */
int pf_binding_bind_team(const char *policy);
int pf_binding_bind_thread(const char *policy, int index, int count);
