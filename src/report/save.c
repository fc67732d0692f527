/* Where a report goes, and how it gets there without harming what is at that path. */
#include "report/report.h"

#include "base/parse.h"
#include "base/text.h"
#include "os/replace.h"
#include "report/encode.h"
#include "report/fields.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int pf_report_descriptor(const char *path)
{
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < PF_COUNT(folders); i++) {
        size_t length = strlen(folders[i]);
        uint64_t fd = 0;
        if (strncmp(path, folders[i], length) == 0 && pf_parse_uint(pf_slice_of(path + length), &fd) == 0)
            return fd <= INT_MAX ? (int)fd : -1;
    }
    return -1;
}

bool pf_report_is_stream(const char *path)
{
    struct stat status;
    return pf_report_descriptor(path) >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int insert_rank(int rank, struct pf_text *path)
{
    const char *name = pf_base_name(path->data), *dot = strrchr(name, '.');
    size_t at = dot && dot != name ? (size_t)(dot - path->data) : path->length;
    char infix[16];
    pf_format(infix, sizeof infix, ".%d", rank);
    size_t added = strlen(infix);
    if (path->length + added >= path->capacity)
        return -ENAMETOOLONG;
    memmove(path->data + at + added, path->data + at, path->length - at + 1);
    memcpy(path->data + at, infix, added);
    return 0;
}

int pf_report_path(const struct pf_report *report, const char *pattern, char *buffer, size_t capacity)
{
    struct pf_text path = pf_text_on(buffer, capacity);
    bool unique = false;
    for (; *pattern; pattern++) {
        int code = pattern[0] == '%' && pattern[1] && strchr("prhj%", pattern[1]) ? *++pattern : 0;
        unique |= code == 'p' || code == 'r';
        if (code == 'p')
            pf_text_add(&path, "%d", report->pid);
        else if (code == 'r')
            pf_text_add(&path, "%d", report->rank < 0 ? 0 : report->rank);
        else if (code == 'h')
            pf_text_add(&path, "%s", report->host);
        else if (code == 'j')
            pf_text_add(&path, "%s", *report->batch_job ? report->batch_job : "0");
        else
            pf_text_add(&path, "%c", *pattern);
    }
    if (path.length + 1 >= capacity)
        return -ENAMETOOLONG;
    bool several = report->rank > 0 || (report->rank == 0 && report->rank_count != 1);
    return several && !unique && !pf_report_is_stream(buffer) ? insert_rank(report->rank, &path) : 0;
}

bool pf_report_is_one_each(const char *pattern)
{
    while ((pattern = strchr(pattern, '%')) && pattern[1] && pattern[1] != 'p')
        pattern += 2;
    return pattern && pattern[1];
}

/* Network file systems may report a failed write only at close. */
static int write_and_close(int fd, const char *json)
{
    int error = pf_write_all(fd, json, strlen(json));
    return close(fd) != 0 && !error ? -errno : error;
}

/* A FIFO's reader gets a few seconds to turn up. Without one, the job must still end. */
static int write_into(const char *path, const char *json)
{
    enum { TRIES = 250, PAUSE_US = 20000 };
    const int flags = O_WRONLY | O_TRUNC | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = open(path, flags);
    for (int i = 0; fd < 0 && errno == ENXIO && i < TRIES; i++) {
        usleep(PAUSE_US);
        fd = open(path, flags);
    }
    if (fd < 0)
        return -errno;
    fcntl(fd, F_SETFL, 0);
    return write_and_close(fd, json);
}

/* Whether another user put this in a folder where all may, such as /tmp. The kernel has the same rule, but
 * it may be switched off, and it does not see links that we follow ourselves. */
static bool is_planted(const char *path, const struct stat *entry)
{
    char name[PATH_MAX + 1];
    struct stat folder;
    pf_format(name, sizeof name, "%.*s.", (int)(pf_base_name(path) - path), path);
    return entry->st_uid != geteuid() && stat(name, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
           (folder.st_mode & (S_IWGRP | S_IWOTH)) && entry->st_uid != folder.st_uid;
}

/* Follows symbolic links, a dangling one too, up to a descriptor's name or the name of no link. Stores the
 * type of what is there, or 0. */
static int follow_links(const char *path, char out[PATH_MAX], mode_t *type)
{
    enum { MAX_LINKS = 40 };
    pf_format(out, PATH_MAX, "%s", path);
    for (int i = 0; i < MAX_LINKS; i++) {
        struct stat entry;
        *type = pf_report_descriptor(out) < 0 && lstat(out, &entry) == 0 ? entry.st_mode & S_IFMT : 0;
        if (*type && is_planted(out, &entry))
            return -EACCES;
        char target[PATH_MAX];
        ssize_t length = *type == S_IFLNK ? readlink(out, target, sizeof target) : -1;
        if (length <= 0)
            return 0;
        size_t kept = target[0] == '/' ? 0 : (size_t)(pf_base_name(out) - out);
        if (kept + (size_t)length >= PATH_MAX)
            return -ENAMETOOLONG;
        pf_format(out + kept, PATH_MAX - kept, "%.*s", (int)length, target);
    }
    return -ELOOP;
}

bool pf_report_path_is_planted(const char *path)
{
    char last[PATH_MAX];
    mode_t type;
    return follow_links(path, last, &type) == -EACCES;
}

/* Only what follow_links saw is ever opened. Whatever turns up at a free name afterwards is renamed over. */
int pf_report_write(const char *given, const char *json)
{
    char path[PATH_MAX];
    mode_t type;
    int error = follow_links(given, path, &type);
    if (error)
        return error;
    int fd = pf_report_descriptor(path);
    if (fd >= 0)
        return pf_write_all(fd, json, strlen(json));
    if (type && type != S_IFREG)
        return write_into(path, json);
    /* The link for another process's pipe names no file, yet it can be opened. */
    if (!type && strncmp(path, "/proc/", 6) == 0 && pf_report_is_stream(given))
        return write_into(given, json);
    /* So that a file which must be overwritten in place is not lost for nothing. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && strlen(json) > limit.rlim_cur)
        return -EFBIG;
    if (type && access(path, W_OK) != 0)
        return -errno;
    error = pf_os_replace_file(path, json, false);
    /* A writable file in a folder that is not, or a file that is a mount point, cannot be replaced. */
    bool pinned = error == -EACCES || error == -EPERM || error == -EROFS || error == -EBUSY;
    return type && pinned ? write_into(path, json) : error;
}

int pf_report_save(const struct pf_report *report, const char *path)
{
    int saved = errno;
    char *json = NULL;
    int error = pf_encode_text(pf_report_fields, report, &json);
    if (!error)
        error = pf_report_write(path, json);
    free(json);
    errno = saved;
    return error;
}
