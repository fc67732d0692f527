#include "os/file.h"

#include "base/log.h"
#include "base/text.h"
#include "os/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *root_path = "";

void pf_os_set_root(const char *root)
{
    root_path = root;
}

static int open_exactly(int flags, const char *path)
{
    if (pf_os_is_filtered())
        return -EPERM;
    long fd = syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
    return fd < 0 ? -errno : (int)fd;
}

PF_PRINTF(2, 0) static int open_under_root(int flags, const char *path, va_list arguments)
{
    char full[1024];
    struct pf_text text = PF_TEXT(full);
    pf_text_add(&text, "%s", root_path);
    pf_text_addv(&text, path, arguments);
    if (text.length + 1 == sizeof full)
        return -ENAMETOOLONG;
    return open_exactly(flags, full);
}

/* Opens the path that the calling variadic function was given. */
#define OPEN_ARGUMENTS(fd, flags, path)                                                                      \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, path);                                                                           \
        (fd) = open_under_root(flags, path, arguments);                                                      \
        va_end(arguments);                                                                                   \
    } while (0)

int pf_os_open(int flags, const char *path, ...)
{
    int fd;
    OPEN_ARGUMENTS(fd, flags, path);
    return fd;
}

/* Skips printf formatting where possible, since that needs kilobytes of stack. */
static int open_plain(int flags, const char *path)
{
    return root_path[0] ? pf_os_open(flags, "%s", path) : open_exactly(flags, path);
}

void pf_os_close(int fd)
{
    syscall(SYS_close, fd);
}

static long read_some(int fd, char *buffer, size_t size)
{
    long got;
    do
        got = syscall(SYS_read, fd, buffer, size);
    while (got < 0 && errno == EINTR);
    return got < 0 ? -errno : got;
}

static int read_and_close(int fd, char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    if (fd < 0)
        return fd;
    size_t length = 0;
    long got = 0;
    while (length + 1 < capacity && (got = read_some(fd, buffer + length, capacity - 1 - length)) > 0)
        length += (size_t)got;
    pf_os_close(fd);
    while (length && buffer[length - 1] == '\n')
        length--;
    buffer[length] = '\0';
    return got < 0 ? (int)got : (int)length;
}

int pf_os_read(char *buffer, size_t capacity, const char *path, ...)
{
    int fd;
    OPEN_ARGUMENTS(fd, O_RDONLY, path);
    return read_and_close(fd, buffer, capacity);
}

int pf_os_read_number(uint64_t *out, const char *path, ...)
{
    int fd;
    OPEN_ARGUMENTS(fd, O_RDONLY, path);
    char text[32];
    int length = read_and_close(fd, text, sizeof text);
    if (length < 0)
        return length;
    if (strcmp(text, "max") != 0)
        return pf_parse_uint(pf_slice_of(text), out);
    *out = UINT64_MAX;
    return 0;
}

int pf_os_write_number(uint64_t value, const char *path, ...)
{
    int fd;
    OPEN_ARGUMENTS(fd, O_WRONLY | O_TRUNC, path);
    if (fd < 0)
        return fd;
    char text[32];
    pf_format(text, sizeof text, "%" PRIu64 "\n", value);
    int error = pf_write_all(fd, text, strlen(text));
    pf_os_close(fd);
    return error;
}

int pf_os_each_line(const char *path, pf_os_visitor *visit, void *context)
{
    int fd = open_plain(O_RDONLY, path);
    if (fd < 0)
        return fd;
    /* A single small buffer, since this may run inside malloc on a small stack. */
    char buffer[2048];
    size_t held = 0;
    bool more = true, cut = false;
    long got = 0;
    while (more && (got = read_some(fd, buffer + held, sizeof buffer - 1 - held)) > 0) {
        char *line = buffer, *end = buffer + held + got;
        for (char *newline; more && (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            more = cut || visit(line, context);
            cut = false;
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
        buffer[held] = '\0';
        if (held == sizeof buffer - 1) {
            more = cut || visit(buffer, context);
            cut = true;
            held = 0;
        }
    }
    pf_os_close(fd);
    if (more && held && !cut)
        visit(buffer, context);
    return got < 0 ? (int)got : 0;
}

struct field_search {
    const char *name;
    struct pf_text value;
    bool found;
};

static bool match_field(const char *line, void *context)
{
    struct field_search *search = context;
    size_t length = strlen(search->name);
    search->found = strncmp(line, search->name, length) == 0 && line[length] == ':';
    if (search->found) {
        struct pf_slice value = pf_slice_trim(pf_slice_of(line + length + 1));
        pf_text_add(&search->value, "%.*s", PF_SLICE_ARGS(value));
    }
    return !search->found;
}

int pf_os_read_field(const char *path, const char *name, char *buffer, size_t capacity)
{
    struct field_search search = {.name = name, .value = pf_text_on(buffer, capacity)};
    int error = pf_os_each_line(path, match_field, &search);
    return error || search.found ? error : -ENOENT;
}

int pf_os_each_entry(const char *folder, pf_os_visitor *visit, void *context)
{
    int fd = open_plain(O_RDONLY | O_DIRECTORY, folder);
    if (fd < 0)
        return fd;
    _Alignas(struct dirent64) char entries[1024] = {0};
    bool more = true;
    for (long got; more && (got = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < got && more;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (entry->d_name[0] != '.')
                more = visit(entry->d_name, context);
            at += entry->d_reclen;
        }
    }
    pf_os_close(fd);
    return 0;
}

int pf_os_keep_fd(int fd, struct pf_kept_fd *out)
{
    /* Preferably at or above the usual limit of 1,024; failing that, above the numbers that shell scripts
     * use. */
    static const int lowest[] = {1024, 900, 10};
    struct stat status;
    if (syscall(SYS_fstat, fd, &status) != 0)
        return -errno;
    long copy = -1;
    for (size_t i = 0; i < PF_COUNT(lowest) && copy < 0; i++)
        copy = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest[i]);
    if (copy < 0)
        return -errno;
    *out = (struct pf_kept_fd){(int)copy, status.st_dev, status.st_ino};
    return 0;
}

int pf_os_kept_fd(const struct pf_kept_fd *kept)
{
    struct stat status;
    bool same = kept->fd > 0 && syscall(SYS_fstat, kept->fd, &status) == 0 && status.st_dev == kept->device &&
                status.st_ino == kept->inode;
    return same ? kept->fd : -EBADF;
}
