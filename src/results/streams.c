#include "results/streams.h"

#include "base/text.h"
#include "os/file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stream {
    bool is_remembered;
    struct pf_kept_fd original, copy;
    char path[512];
} streams[2];

static void remember(struct stream *stream, int number)
{
    struct stat status;
    char link[32];
    *stream = (struct stream){.is_remembered = true, .original.fd = number};
    if (fstat(number, &status) != 0)
        return;
    stream->original = (struct pf_kept_fd){number, status.st_dev, status.st_ino};
    pf_format(link, sizeof link, "/proc/self/fd/%d", number);
    if (S_ISFIFO(status.st_mode) || readlink(link, stream->path, sizeof stream->path - 1) < 0)
        stream->path[0] = '\0';
}

void pf_streams_remember(int report_fd)
{
    remember(&streams[0], STDERR_FILENO);
    if (report_fd >= 0 && report_fd != STDERR_FILENO)
        remember(&streams[1], report_fd);
}

void pf_streams_hold(void)
{
    for (struct stream *stream = streams; stream < streams + PF_COUNT(streams); stream++)
        if (stream->is_remembered && pf_os_kept_fd(&stream->original) >= 0)
            pf_os_keep_fd(stream->original.fd, &stream->copy);
}

/* It looks before it opens, since the path may name a device by now. */
static bool reopen(struct stream *stream, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_dev != stream->original.device ||
        status.st_ino != stream->original.inode)
        return false;
    int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    fcntl(fd, F_SETFL, O_APPEND);
    pf_os_keep_fd(fd, &stream->copy);
    close(fd);
    return true;
}

struct search {
    struct stream *stream;
    char folder[32];
};

static bool try_entry(const char *name, void *context)
{
    struct search *search = context;
    char path[64];
    pf_format(path, sizeof path, "%s/%s", search->folder, name);
    return !reopen(search->stream, path);
}

/* A pipe has no name, but this process may have it under another number, or its parent the other end. */
static void recover(struct stream *stream)
{
    const int holders[] = {getpid(), getppid()};
    struct search search = {.stream = stream};
    reopen(stream, stream->path);
    for (size_t i = 0; i < PF_COUNT(holders) && pf_os_kept_fd(&stream->copy) < 0; i++) {
        pf_format(search.folder, sizeof search.folder, "/proc/%d/fd", holders[i]);
        pf_os_each_entry(search.folder, try_entry, &search);
    }
}

int pf_stream(int number)
{
    struct stream *stream = &streams[number != STDERR_FILENO];
    if (!stream->is_remembered)
        return number;
    if (pf_os_kept_fd(&stream->original) >= 0)
        return number;
    if (pf_os_kept_fd(&stream->copy) < 0 && stream->original.inode)
        recover(stream);
    return pf_os_kept_fd(&stream->copy);
}

void pf_streams_after_fork_in_child(void)
{
    for (struct stream *stream = streams; stream < streams + PF_COUNT(streams); stream++) {
        if (!stream->is_remembered)
            continue;
        if (pf_os_kept_fd(&stream->copy) >= 0)
            pf_os_close(stream->copy.fd);
        stream->is_remembered = false;
    }
}
