#include "pages/named.h"

#include "base/text.h"
#include "os/hugetlbfs.h"
#include "os/vm.h"
#include "pages/hugetlb/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FOLDER "/dev/shm"

enum { MAX_NAME = 200 };

/* Anyone may put a link in the folder, so one that is not ours is refused. */
static int link_path(const char *name, char path[PATH_MAX])
{
    if (!name || !name[0] || strchr(name, '/') || strlen(name) > MAX_NAME)
        return -EINVAL;
    pf_format(path, PATH_MAX, FOLDER "/pagefit.%u.%s", (unsigned)geteuid(), name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return -errno;
    return status.st_uid == geteuid() ? 0 : -EACCES;
}

static int map_file(int fd, struct pf_range *out)
{
    struct stat file;
    struct statfs mount;
    if (fstat(fd, &file) != 0 || fstatfs(fd, &mount) != 0)
        return -errno;
    if (file.st_uid != geteuid())
        return -EACCES;
    *out = (struct pf_range){.size = (size_t)file.st_size, .region = PF_REGION_API, .shared = true};
    out->backing = (struct pf_backing){(size_t)mount.f_bsize,
                                       mount.f_type == HUGETLBFS_MAGIC ? PF_SOURCE_HUGETLB : PF_SOURCE_BASE};
    return pf_vm_map(NULL, out->size, MAP_SHARED, fd, &out->start);
}

static enum pf_cause secure(const struct pf_range *range)
{
    size_t secured;
    if (range->backing.source != PF_SOURCE_HUGETLB)
        return PF_CAUSE_NONE;
    enum pf_cause cause = pf_hugetlb_secure(range->start, range->size, range->backing.page_size, &secured);
    if (cause)
        pf_vm_unmap(range->start, range->size);
    return cause;
}

static int join(const char *link, size_t size, struct pf_range *out)
{
    int fd = open(link, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    int error = map_file(fd, out);
    close(fd);
    if (!error && size > out->size) {
        pf_vm_unmap(out->start, out->size);
        return -EINVAL;
    }
    return error || !secure(out) ? error : -ENOMEM;
}

/* A full tmpfs gives SIGBUS at first touch, and a file beyond `ulimit -f` gives SIGXFSZ. */
static bool has_room(int fd, size_t size)
{
    struct statfs mount;
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur && fstatfs(fd, &mount) == 0 &&
           (!mount.f_blocks || mount.f_bavail >= size / (size_t)mount.f_bsize);
}

/* Makes and maps a file for `candidate`, and stores its path. */
static enum pf_cause make_file(struct pf_backing candidate, size_t size, char path[PATH_MAX],
                               struct pf_range *out)
{
    const char *folder =
        candidate.source == PF_SOURCE_HUGETLB ? pf_os_hugetlbfs_find(candidate.page_size) : FOLDER;
    if (!folder)
        return PF_CAUSE_NO_MOUNT;
    pf_format(path, PATH_MAX, "%s/pagefit-pages.XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return PF_CAUSE_NO_MOUNT;
    size = pf_align_up(size, candidate.page_size);
    enum pf_cause cause = !has_room(fd, size)                                         ? PF_CAUSE_MOUNT
                          : ftruncate(fd, (off_t)size) != 0 || map_file(fd, out) != 0 ? PF_CAUSE_POOL
                                                                                      : secure(out);
    close(fd);
    if (cause)
        unlink(path);
    return cause;
}

/* Whether a file in /dev/shm gets THP is that mount's choice, so only the pool is sure to give large pages.
 */
static int create(const char *link, const struct pf_request *request, struct pf_range *out)
{
    struct pf_page_choice choice = {request->choice.page_size, request->choice.source == PF_SOURCE_THP
                                                                   ? PF_SOURCE_THP
                                                                   : PF_SOURCE_HUGETLB};
    struct pf_fallback fallback;
    pf_fallback_begin(&fallback, PF_REGION_API, &choice, request->size);
    char path[PATH_MAX];
    for (size_t i = 0; i < fallback.candidates.count; i++) {
        struct pf_backing candidate = fallback.candidates.list[i];
        if (request->exact && pf_fallback_falls_short(&fallback, candidate))
            break;
        enum pf_cause cause = candidate.source == PF_SOURCE_THP
                                  ? PF_CAUSE_NO_MOUNT
                                  : make_file(candidate, request->size, path, out);
        pf_fallback_skip(&fallback, candidate, cause);
        if (cause)
            continue;
        if (symlink(path, link) == 0) {
            pf_fallback_end(&fallback, candidate);
            return 0;
        }
        int error = -errno;
        pf_vm_unmap(out->start, out->size);
        unlink(path);
        return error;
    }
    return -ENOMEM;
}

int pf_named_open(const char *name, const struct pf_request *request, struct pf_range *out)
{
    char link[PATH_MAX];
    int error = request->size > PTRDIFF_MAX ? -ENOMEM : link_path(name, link);
    bool created = false;
    if (error == -ENOENT && request->size) {
        created = (error = create(link, request, out)) == 0;
        if (error == -EEXIST)
            error = link_path(name, link);
    }
    if (!error && !created)
        error = join(link, request->size, out);
    if (error)
        return error;
    if (out->backing.source == PF_SOURCE_BASE && request->choice.page_size != PF_PAGES_BASE)
        pf_vm_advise(out->start, out->size, MADV_HUGEPAGE);
    pf_registry_add(out);
    return 0;
}

int pf_named_unlink(const char *name)
{
    char link[PATH_MAX], target[PATH_MAX] = "";
    int error = link_path(name, link);
    if (error)
        return error;
    if (readlink(link, target, sizeof target - 1) < 0 || unlink(link) != 0)
        return -errno;
    unlink(target);
    return 0;
}
