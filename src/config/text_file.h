/* Reads a config file or a profile whole, so that a damaged one is rejected before any of it is used. Nothing
 * here calls malloc, blocks on a FIFO, or is a cancellation point. */
#pragma once

#include "base/parse.h"

/* `text.data` is NULL if the file does not exist or cannot be read. */
struct pf_text_file {
    struct pf_slice text; /* cut after PF_SETTINGS_FILE_MAX + 1 bytes */
    const char *fault;    /* why it cannot be read, or NULL */
    bool forbidden;       /* the only problem is the file's permissions */
};

struct pf_text_file pf_text_file_open(const char *path);
void pf_text_file_close(const struct pf_text_file *file);
