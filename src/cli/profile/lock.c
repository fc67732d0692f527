/* The lock is a file that exists while it is held. Exclusive creation works on every network file system,
 * whereas the kernel's locks may be refused, or be local to a host, as under NFS's `nolock`. They serve only
 * to tell a stopped holder from a dead one. The file lies beside the profile, so making it also has an NFS
 * client drop what it has cached of that folder. */
#include "cli/profile/lock.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A holder needs milliseconds. The time is the waiter's own, since the clocks of hosts differ. */
enum { PAUSE_NS = 10000000, PAUSES_UNTIL_STALE = 500 };

struct wait {
    struct stat seen;
    int pauses; /* for which that same file has been there */
    bool announced;
};

/* False only if a live process has the kernel's lock. */
static bool lock_file(int fd)
{
    struct flock whole = {.l_type = F_WRLCK};
    return fcntl(fd, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Removes the file if its holder is gone. Returns 0 or -errno. */
static int look_at_holder(const char *path, struct wait *wait)
{
    /* Opening makes NFS ask the server. The lock comes before the look, so that of several waiters only one
     * removes the file, and none its successor. */
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), error = 0;
    bool overdue = ++wait->pauses > PAUSES_UNTIL_STALE, alive = overdue && fd >= 0 && !lock_file(fd);
    struct stat now = {0};
    if (lstat(path, &now) != 0 || !is_same(&now, &wait->seen)) {
        wait->seen = now;
        wait->pauses = 0;
    } else if (overdue && !alive) {
        error = remove(path) == 0 || errno == ENOENT ? 0 : -errno;
    } else if (wait->pauses > PAUSES_UNTIL_STALE + 1 && !wait->announced) {
        pf_error("waiting for another pagefit, which holds %s. If it is stopped, resume or end it.", path);
        wait->announced = true;
    }
    if (fd >= 0)
        close(fd);
    return error;
}

int pf_profile_lock(const char *profile, struct pf_profile_lock *out)
{
    char copy[PF_CONFIG_PATH_MAX];
    pf_format(copy, sizeof copy, "%s", profile);
    pf_format(out->folder, sizeof out->folder, "%s", dirname(copy));
    pf_format(out->path, sizeof out->path, "%s/.lock", out->folder);
    struct wait wait = {0};
    for (int vanished = 0;; nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL)) {
        if (mkdir(out->folder, 0777) != 0 && errno != EEXIST)
            return -errno;
        out->fd = open(out->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (out->fd >= 0) {
            lock_file(out->fd);
            return 0;
        }
        int error = errno == EEXIST ? look_at_holder(out->path, &wait) : -errno;
        /* The last holder may just have removed the folder. But a link to nothing stays so. */
        if (error && ((error != -ENOENT && error != -ESTALE) || ++vanished == PAUSES_UNTIL_STALE))
            return error;
    }
}

void pf_profile_unlock(const struct pf_profile_lock *lock)
{
    /* A holder that was taken for dead leaves its successor's file. While ours is open, no other has its
     * inode. */
    struct stat ours, there;
    if (fstat(lock->fd, &ours) == 0 && lstat(lock->path, &there) == 0 && ours.st_ino == there.st_ino)
        unlink(lock->path);
    close(lock->fd);
    rmdir(lock->folder);
}
