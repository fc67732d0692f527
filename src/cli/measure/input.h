/* Gives every run the same standard input. A file is rewound. A pipe is recorded as the runs read it, so one
 * that never ends, or that the program ignores, holds nothing up. A terminal is replaced by /dev/null. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* All zeroes stands for /dev/null. */
struct pf_input {
    enum { PF_INPUT_NONE, PF_INPUT_FILE, PF_INPUT_STREAM } kind;
    off_t start;  /* of a file */
    FILE *record; /* what a stream has given so far */
    off_t recorded, replayed;
    bool ended;
    int pipe; /* to the current run, or 0 */
};

/* From now on, runs get this process's standard input. A failure ends the process. */
void pf_input_open(struct pf_input *input);

/* Returns the descriptor for a new run to read, which the caller closes; or -1 with errno set. */
int pf_input_begin(struct pf_input *input);

/* What to wait for before the next pf_input_pump. Its descriptor is -1 if there is nothing. */
struct pollfd pf_input_wait(struct pf_input *input);

/* Moves some input along. Returns false, with errno set, if it cannot be recorded. */
bool pf_input_pump(struct pf_input *input);

void pf_input_end(struct pf_input *input);
