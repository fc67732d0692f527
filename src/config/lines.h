/* Parses the `key = value` lines of config files and profiles, with any line ending. Nothing here allocates.
 */
#pragma once

#include "config/reading.h"

#define PF_SETTINGS_FILE_MAX (64 * PF_KIB)

/* Why `text` cannot be a settings file at all, as a clause for a message; or NULL. */
const char *pf_lines_fault(struct pf_slice text);

/* To walk through a text, set `rest` and zero the others. The slices last until the next step. */
struct pf_line {
    struct pf_slice rest;
    unsigned number; /* from 1 */
    struct pf_slice whole, key, value;
    bool has_sign;
    enum { PF_LINE_GOOD, PF_LINE_SECTION, PF_LINE_TOO_LONG, PF_LINE_BAD_QUOTES } form;
    char buffer[PF_CONFIG_PATH_MAX + 128];
};

/* Steps to the next line that is more than blanks and a comment. */
bool pf_line_next(struct pf_line *line);

/* Sets the option that a line of the file `path` names, or reports what is wrong with the line. Returns the
 * option if it was set. */
const struct pf_option *pf_line_apply(struct pf_reading *reading, const char *path,
                                      const struct pf_line *line);
