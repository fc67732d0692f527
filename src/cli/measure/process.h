/* Runs a command to its end. At a time limit or an interruption, it ends all that the command started. */
#pragma once

#include "cli/measure/input.h"

#include <signal.h>
#include <sys/resource.h>

struct pf_runner {
    char **envp;
    struct pf_input input;
    void (*tick)(void *context); /* called about every second of a run */
    void *context;
    int interruption; /* the signal that asked us to stop, or 0 */

    int signals;
    sigset_t old_mask;
};

struct pf_process {
    enum {
        PF_PROCESS_ENDED,
        PF_PROCESS_OVERDUE,
        PF_PROCESS_INTERRUPTED,
        PF_PROCESS_PAUSED, /* this command was stopped meanwhile, so the time means nothing */
        PF_PROCESS_LOST,   /* it could not be started or fed */
    } end;
    int status; /* as from wait; for PF_PROCESS_LOST, an errno value */
    double seconds;
    struct rusage usage;
};

/* From here to pf_runner_close, the signals that would end this command only set `interruption`. */
void pf_runner_open(struct pf_runner *runner);
void pf_runner_close(struct pf_runner *runner);

/* `out` and `err` are the descriptors for its output. */
struct pf_process pf_runner_run(struct pf_runner *runner, char *const *argv, int out, int err, double limit);

/* Seconds on a monotonic clock. */
double pf_seconds_now(void);
