/* Work that takes another library: hwloc's, PAPI's and jansson's.
 *
 * The shim has it done in a process of its own, the probe, which is the shim's own file run as a program.
 * Without the shim the program has asked for the work by a call, and it is done there. */
#pragma once

#include "bind/topology.h"
#include "counters/papi.h"
#include "report/report.h"

/* For the shim, at start-up: finds the files to run. */
void pf_probe_enable(void);

/* As pf_topology_load and pf_papi_choose. The second is for the shim alone. */
int pf_probe_topology(struct pf_topology **out);
void pf_probe_events(size_t standard, const char *extra, struct pf_papi_result *out);

/* As pf_report_save, but it allocates nothing and takes no lock. Returns -ECHILD if the probe cannot be run.
 */
int pf_probe_save_report(const struct pf_report *report, const char *path);

/* The probe's main function. */
int pf_probe_serve(void);
