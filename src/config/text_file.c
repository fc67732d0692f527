#include "config/text_file.h"

#include "config/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Too large for a small thread stack, so the buffer is mapped, with raw system calls that the shim does not
 * intercept. */
#define CAPACITY (PF_SETTINGS_FILE_MAX + 1)

static const char *kind_fault(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || S_ISREG(status.st_mode))
        return NULL;
    if (S_ISDIR(status.st_mode))
        return "it is a folder, not a file";
    /* A link to /dev/null is a common way to empty a file. */
    return S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3)
               ? NULL
               : "it is a pipe or a device, not a file";
}

static struct pf_text_file read_whole(int fd)
{
    char *buffer = (char *)syscall(SYS_mmap, NULL, CAPACITY, (long)(PROT_READ | PROT_WRITE),
                                   (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    if (buffer == MAP_FAILED)
        return (struct pf_text_file){.fault = "there is no memory to read it into"};
    struct pf_text_file file = {.text = {buffer, 0}};
    for (long got = 1; got && file.text.length < CAPACITY;) {
        got = syscall(SYS_read, fd, buffer + file.text.length, CAPACITY - file.text.length);
        if (got < 0 && errno != EINTR) {
            pf_text_file_close(&file);
            return (struct pf_text_file){.fault = "it cannot be read to its end"};
        }
        file.text.length += got > 0 ? (size_t)got : 0;
    }
    return file;
}

struct pf_text_file pf_text_file_open(const char *path)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    /* After su, HOME may be a directory that we cannot search. That is an error only if the file is known to
     * exist. */
    if (fd < 0 && errno != ENOENT && errno != ENOTDIR && access(path, F_OK) == 0)
        return (struct pf_text_file){.fault = "it cannot be opened; check its permissions",
                                     .forbidden = true};
    if (fd < 0)
        return (struct pf_text_file){0};
    struct pf_text_file file = {.fault = kind_fault(fd)};
    if (!file.fault)
        file = read_whole(fd);
    syscall(SYS_close, fd);
    return file;
}

void pf_text_file_close(const struct pf_text_file *file)
{
    if (file->text.data)
        syscall(SYS_munmap, file->text.data, CAPACITY);
}
