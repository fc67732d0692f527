/* The one thing most worth trying next, drawn from a report's figures alone. */
#pragma once

#include "report/report.h"

struct pf_advice {
    const char *kind; /* names the rule */
    char message[400];
};

/* A pure function, which gives two empty texts if the figures call for no advice. It allocates nothing. */
struct pf_advice pf_report_advice(const struct pf_report *report);
