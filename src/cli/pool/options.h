/* The command line of `pagefit pool`. */
#pragma once

#include "cli/pool/plan.h"

struct pf_pool_options {
    bool json;
    bool changes;     /* there is a request; otherwise the pools are only shown */
    size_t page_size; /* one that `pools` has; 0 for all of them, when showing or releasing */
    struct pf_pool_request request;
};

/* Ends the process after --help, and with one line on bad usage. */
void pf_pool_options_read(char **argv, const struct pf_pools *pools, struct pf_pool_options *out);
