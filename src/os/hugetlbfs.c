#include "os/hugetlbfs.h"

#include "base/library.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

static const char *chosen;

size_t pf_os_hugetlbfs_choose(const char *folder)
{
    struct statfs status;
    if (statfs(folder, &status) != 0 || status.f_type != HUGETLBFS_MAGIC)
        return 0;
    chosen = folder;
    return (size_t)status.f_bsize;
}

#if PF_HAVE_LIBHUGETLBFS
#include <hugetlbfs.h>

#define SYMBOLS(X) X(hugetlbfs_find_path_for_size) X(hugetlbfs_unlinked_fd_for_size)
static struct {
    SYMBOLS(PF_LIBRARY_POINTER)
} library;

static int load_error = -ELIBACC;

/* The library's constructor acts on the HUGETLB_* variables, which pagefit implements itself, so they are
 * hidden while it loads. The filtered array is never freed: another thread may be reading it. */
static void load(void)
{
    static const char *const files[] = {PF_HUGETLBFS_LIBRARY, "libhugetlbfs.so", NULL};
    static const char *const names[] = {SYMBOLS(PF_LIBRARY_NAME) NULL};
    static char path_setting[PATH_MAX], quiet_setting[] = "HUGETLB_VERBOSE=0";
    static char **filtered;

    char **original = environ;
    size_t count = 0;
    while (original && original[count])
        count++;
    filtered = calloc(count + 3, sizeof *filtered);
    if (!filtered)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (strncmp(original[i], "HUGETLB_", 8) != 0)
            filtered[kept++] = original[i];
    filtered[kept++] = quiet_setting;
    if (chosen) {
        pf_format(path_setting, sizeof path_setting, "HUGETLB_PATH=%s", chosen);
        filtered[kept] = path_setting;
    }
    environ = filtered;
    load_error = pf_library_load(files, names, &library) ? -ELIBACC : 0;
    environ = original;
}

static int load_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_error;
}

const char *pf_os_hugetlbfs_find(size_t page_size)
{
    return load_once() ? NULL : library.hugetlbfs_find_path_for_size((long)page_size);
}

int pf_os_hugetlbfs_open(size_t page_size)
{
    if (load_once())
        return load_error;
    int fd = library.hugetlbfs_unlinked_fd_for_size((long)page_size);
    return fd < 0 ? -ENOENT : fd;
}

#else

const char *pf_os_hugetlbfs_find(size_t page_size)
{
    (void)page_size;
    return NULL;
}

int pf_os_hugetlbfs_open(size_t page_size)
{
    (void)page_size;
    return -ELIBACC;
}

#endif
