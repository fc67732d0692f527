/* A preload that tells, by the kernel's list of mappings, whether the shim is in a process. It appends
 * "with EXECUTABLE" or "without EXECUTABLE" to the file $WITNESS_LOG, and leaves the heap alone. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_shim(void)
{
    static char maps[1 << 18];
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    size_t length = 0;
    for (ssize_t got; (got = read(fd, maps + length, sizeof maps - 1 - length)) > 0;)
        length += (size_t)got;
    close(fd);
    return strstr(maps, "/libpagefit-preload.so") != NULL;
}

__attribute__((constructor)) static void testify(void)
{
    int saved = errno;
    const char *log = getenv("WITNESS_LOG");
    int fd = log ? open(log, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        char program[PATH_MAX] = "", line[PATH_MAX + 16];
        if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
            abort();
        int length = snprintf(line, sizeof line, "%s %s\n", has_shim() ? "with" : "without", program);
        if (write(fd, line, (size_t)length) != length)
            abort();
        close(fd);
    }
    errno = saved;
}
