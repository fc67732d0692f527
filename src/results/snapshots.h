/* Partial reports: what the worker leaves in the mailbox and the report's file while the process runs. */
#pragma once

#include "report/report.h"

/* `needs_worker` says that they are worth a worker of their own. */
void pf_snapshots_start(bool needs_worker);
void pf_snapshots_after_fork_in_child(void);

/* There will be no more. It waits a while for one that is under way. */
void pf_snapshots_end(void);

/* Leaves the report in the mailbox, and writes the job's partial report if that is due. Returns false if the
 * head is out of reach. */
bool pf_deliver(const struct pf_report *report);

/* Whether this process writes a file of its own, whatever its head does. */
bool pf_has_own_file(const struct pf_report *report, bool delivered);
