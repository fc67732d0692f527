/* Replaces a file atomically. */
#pragma once

#include <stdbool.h>

/* Writes `text` to a hidden file beside `path`, and renames that. If `durable`, the text is on the disk
 * first, so that a crash of the machine leaves the old file or the new. Returns 0 or -errno. */
int pf_os_replace_file(const char *path, const char *text, bool durable);
