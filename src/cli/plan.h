/* The launcher's look at the binding that the job will get. */
#pragma once

#include "config/config.h"

/* Ends the process if the binding names a CPU outside the mask. Exports the default team size, if the
 * settings have one, and a brief spin for a team that will outnumber its rank's share. A `dry_run` may be
 * about a machine that hwloc's variables describe. */
void pf_plan_check(const struct pf_config *config, bool dry_run);

/* Draws the machine on stdout, with the threads of the default team on their CPUs. */
void pf_plan_draw(const struct pf_config *config);

/* For a runtime whose teams the shim cannot see: sets OMP_PLACES and OMP_PROC_BIND, if every thread has a
 * CPU. */
void pf_plan_export(const struct pf_config *config);
