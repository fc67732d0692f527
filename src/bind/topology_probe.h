/* The topology, loaded in the probe if there is one. */
#pragma once

#include "bind/topology.h"

/* As pf_topology_load, or -ECHILD if the probe cannot be run. */
int pf_topology_fetch(struct pf_topology **out);

/* The probe's side. Returns its exit status. */
int pf_topology_serve(void);
