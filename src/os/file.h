/* Reads and writes files in /proc and /sys. Nothing here allocates or is a cancellation point, so malloc may
 * call it. */
#pragma once

#include "base/parse.h"

/* Puts `root` before every path below, so that a test can supply its own /sys and /proc. The string
 * must outlive its use. "" is the real machine. */
void pf_os_set_root(const char *root);

/* Each returns -errno on failure. Paths are printf formats. */
int pf_os_open(int flags, const char *path, ...) PF_PRINTF(2, 3);
void pf_os_close(int fd);

/* Reads up to `capacity` - 1 bytes, drops trailing newlines and adds a NUL. Returns the length. */
int pf_os_read(char *buffer, size_t capacity, const char *path, ...) PF_PRINTF(3, 4);

/* Reads a file that holds one number. "max" reads as UINT64_MAX. Returns 0. */
int pf_os_read_number(uint64_t *out, const char *path, ...) PF_PRINTF(2, 3);
int pf_os_write_number(uint64_t value, const char *path, ...) PF_PRINTF(2, 3);

/* Copies what follows "NAME:" in a file such as /proc/meminfo, trimmed. Returns 0. */
int pf_os_read_field(const char *path, const char *name, char *buffer, size_t capacity);

/* Call `visit` for each line or entry until it returns false, and return 0. A line comes without its
 * newline, and is cut at 2 KiB. */
typedef bool pf_os_visitor(const char *text, void *context);
int pf_os_each_line(const char *path, pf_os_visitor *visit, void *context);
int pf_os_each_entry(const char *folder, pf_os_visitor *visit, void *context);

/* A descriptor of ours that the program may close, and whose number it may reuse, at any time. */
struct pf_kept_fd {
    int fd;
    uint64_t device, inode;
};

/* Duplicates `fd` to a high, close-on-exec descriptor that the program is unlikely to use. Returns 0. */
int pf_os_keep_fd(int fd, struct pf_kept_fd *out);

/* The descriptor, or -EBADF if it was never set or no longer names the same file. */
int pf_os_kept_fd(const struct pf_kept_fd *kept);
