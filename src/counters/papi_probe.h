/* PAPI's choice of events, made in the probe if there is one. */
#pragma once

#include "counters/papi.h"

/* As pf_papi_choose, but PAPI does not stay loaded. */
void pf_papi_fetch(size_t standard, const char *extra, struct pf_papi_result *out);

/* The probe's side. Returns its exit status. */
int pf_papi_serve(void);
