#include "cli/report/check.h"

#include "base/text.h"
#include "config/rank.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program keeps this process's id, so the path is the one that it will use. */
static int expand(const char *pattern, char path[PATH_MAX])
{
    static struct pf_report report;
    struct pf_rank rank;
    pf_rank_read(environ, &rank);
    report.pid = getpid();
    report.rank = rank.rank;
    report.rank_count = rank.size;
    pf_batch_job_read(environ, report.batch_job);
    gethostname(report.host, sizeof report.host - 1);
    return pf_report_path(&report, pattern, path, PATH_MAX);
}

static const char *existing_file_fault(const char *path, const struct stat *file, const char *program)
{
    struct stat executable;
    if (S_ISDIR(file->st_mode))
        return "it is a folder";
    if (stat(program, &executable) == 0 && executable.st_dev == file->st_dev &&
        executable.st_ino == file->st_ino)
        return "it is the program itself";
    return access(path, W_OK) == 0 ? NULL : strerror(errno);
}

/* Why `path` cannot be written, or NULL. */
static const char *fault_of(const char *path, const char *program)
{
    int fd = pf_report_descriptor(path);
    if (fd >= 0) {
        int flags = fcntl(fd, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? "that descriptor is not open for writing"
                                                            : NULL;
    }
    if (pf_report_path_is_planted(path))
        return "another user has that name in a shared folder";
    struct stat file;
    if (stat(path, &file) == 0)
        return existing_file_fault(path, &file, program);
    if (errno != ENOENT)
        return strerror(errno);
    char copy[PATH_MAX];
    pf_format(copy, sizeof copy, "%s", path);
    if (path[strlen(path) - 1] != '/' && access(dirname(copy), W_OK | X_OK) == 0)
        return NULL;
    return errno == ENOENT ? "its folder does not exist" : strerror(errno);
}

void pf_check_report_path(const char *pattern, const char *program)
{
    char path[PATH_MAX];
    int error = expand(pattern, path);
    const char *fault = error ? strerror(-error) : fault_of(path, program);
    if (fault)
        pf_die("cannot write the report to %s: %s. Give --report another file.", path, fault);
}
