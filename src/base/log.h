/* Messages on stderr, and the notes that go into the report. Nothing here allocates, locks or changes
 * errno. A message says what happened, what it means, and what to do. */
#pragma once

#include "base/util.h"

/* The exit status for pagefit's own failures, as in env(1). */
enum { PF_EXIT_FAILURE = 125 };

enum pf_verbosity { PF_QUIET = -1, PF_NORMAL, PF_VERBOSE };

enum pf_note_level {
    PF_NOTE_INFO,     /* printed with the summary */
    PF_NOTE_WARNING,  /* printed at once */
    PF_NOTE_FALLBACK, /* printed at once; under --strict it ends the process */
};

enum { PF_MAX_NOTES = 32 };

struct pf_note {
    enum pf_note_level level;
    bool printed; /* already printed, so the summary omits it */
    char topic[48];
    char message[400];
};

/* Applies --quiet, --verbose and --strict to all later messages. */
void pf_log_setup(enum pf_verbosity verbosity, bool strict);

/* Sends later messages to `fd` instead of stderr. */
void pf_log_to(int fd);
/* For a thread with a private descriptor table: its messages go to the log descriptor of process `pid`. */
void pf_log_through(int pid);
/* For such a thread: a copy of that process's descriptor, or -1. It needs Linux 5.6. */
int pf_borrow_descriptor(int fd);

/* Records a note, unless this process already has one on `topic`. */
void pf_note(enum pf_note_level level, const char *topic, const char *format, ...) PF_PRINTF(3, 4);

/* Copies the notes so far, and returns their number. */
size_t pf_notes_copy(struct pf_note out[PF_MAX_NOTES]);

/* One line that starts with "pagefit: ". pf_debug prints only under --verbose; the others always do.
 * pf_die then ends the process with PF_EXIT_FAILURE, and runs no exit handlers. */
void pf_error(const char *format, ...) PF_PRINTF(1, 2);
void pf_debug(const char *format, ...) PF_PRINTF(1, 2);
_Noreturn void pf_die(const char *format, ...) PF_PRINTF(1, 2);

/* Writes all of `data`. Neither a closed pipe nor `ulimit -f` raises a signal. Returns 0 or -errno. */
int pf_write_all(int fd, const void *data, size_t size);
