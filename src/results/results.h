/* The end of a run: who prints the summary, and who writes which report. */
#pragma once

#include <stdbool.h>

struct pf_ending {
    bool abrupt;     /* by a signal, or by _exit, which a signal handler may have called */
    bool with_locks; /* that has interrupted the holder of one of pagefit's locks */
    int signal;      /* or 0 */
};

/* Whether anybody will see them. */
bool pf_results_are_wanted(void);

void pf_results_write(struct pf_ending how);
