/* Runs a command to its end, times it and keeps its output. At a time limit or an interruption, it ends all
 * that the command started. */
#pragma once

#include "base/text.h"
#include "cli/measure/input.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

struct pf_runner {
    /* The caller may set these, and zeroes the rest. */
    char **envp;                 /* NULL for this process's own */
    struct pf_input input;       /* /dev/null, unless the caller opens it */
    void (*tick)(void *context); /* called about every second of a run */
    void *context;
    size_t peak_bytes; /* the memory that a run is expected to take, which is warmed first. Runs raise it */

    char self[PATH_MAX]; /* this command's file */
    FILE *out, *err;     /* what the last run printed */
    int interruption;    /* the signal that asked us to stop, or 0 */
    pid_t session;       /* of the run that is going on */
    int signals;
    sigset_t old_mask;
};

struct pf_job {
    char *const *argv;
    char *const *variables; /* NAME=value, up to a NULL, to add to the environment; or NULL */
    double limit;           /* in seconds, or 0 for none */
};

struct pf_process {
    enum {
        PF_PROCESS_ENDED,
        PF_PROCESS_OVERDUE,
        PF_PROCESS_INTERRUPTED,
        PF_PROCESS_PAUSED, /* this command was suspended in each of several tries, so there is no time */
        PF_PROCESS_LOST,   /* it could not be started or fed */
    } end;
    int status; /* as from wait; for PF_PROCESS_LOST, an errno value */
    double seconds;
    struct rusage usage;
};

/* Takes LD_PRELOAD out of this process's environment, and says so, so that its children start plain. */
void pf_runner_drop_preloads(void);

/* From here to pf_runner_close, the signals that would end this command only set `interruption`. */
void pf_runner_open(struct pf_runner *runner);
void pf_runner_close(struct pf_runner *runner);

/* Closes the runner, and if it was interrupted, ends this process by that signal. */
void pf_runner_close_or_raise(struct pf_runner *runner);

struct pf_process pf_runner_run(struct pf_runner *runner, struct pf_job job);

/* Whether a process leaves nothing to judge, through no fault of the program. Unless that is an
 * interruption, it says why. */
bool pf_process_was_aborted(const struct pf_process *process);

/* "was killed (Bus error)" or "ended with status 3". */
void pf_process_describe_exit(const struct pf_process *process, struct pf_text *out);

/* Calls `visit` for each process of a session. */
void pf_session_each(pid_t session, void (*visit)(pid_t pid, void *context), void *context);

/* The end of what a run printed to `stream`, from the start of a line and with no final newline. */
const char *pf_output_tail(FILE *stream, char *buffer, size_t capacity);

/* Copies the end of the last run's output and errors to stderr. */
void pf_runner_show_output(const struct pf_runner *runner);

/* Seconds on a monotonic clock. */
double pf_seconds_now(void);
