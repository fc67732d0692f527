/* The end of a run: who prints the summary, and who writes which report. */
#pragma once

#include <stdbool.h>

/* `abrupt` means _exit, which a signal handler may have called. `with_locks` says that it has interrupted the
 * holder of one of pagefit's locks. */
void pf_results_write(bool abrupt, bool with_locks);
