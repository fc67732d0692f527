#include "job/job.h"

#include "base/fingerprint.h"
#include "base/text.h"
#include "config/rank.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The mailbox is a file in memory that the head keeps open, and that the others reach through /proc. The
 * variable holds these numbers, and then the fingerprint of the program's path, with colons between. */
enum { HEAD_PID, MAILBOX_FD, MAILBOX_DEVICE, MAILBOX_INODE, HEAD_RANK_PLUS_1, STARTED_MS, NUMBERS };

static struct pf_job job = {.head_rank = -1};
static uint64_t head_pid;
static struct pf_kept_fd mailbox_file;

int pf_job_open(const char *program)
{
    struct pf_kept_fd kept = {0};
    int fd = memfd_create("pagefit-job", MFD_CLOEXEC);
    /* Where the hard limit lets it, the mailbox takes a number that the program could not have had. */
    struct rlimit limit;
    bool raised = getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                  setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
    /* Without a mailbox, each process speaks for itself. */
    if (fd >= 0 && pf_os_keep_fd(fd, &kept) == 0)
        fcntl(kept.fd, F_SETFD, 0);
    if (raised)
        setrlimit(RLIMIT_NOFILE, &limit);
    if (fd >= 0)
        close(fd);
    struct pf_rank rank;
    pf_rank_read(environ, &rank);
    char value[160];
    pf_format(value, sizeof value, "%d:%d:%" PRIu64 ":%" PRIu64 ":%d:%" PRIu64 ":%s", (int)getpid(), kept.fd,
              kept.device, kept.inode, rank.rank + 1, pf_os_now_ms(), pf_fingerprint(program).text);
    return setenv(PF_JOB_VARIABLE, value, 1) == 0 ? 0 : -errno;
}

static void close_kept(const struct pf_kept_fd *kept)
{
    if (pf_os_kept_fd(kept) >= 0)
        pf_os_close(kept->fd);
}

void pf_job_join(char *const *envp)
{
    job.started_ms = pf_os_now_ms();
    uint64_t numbers[NUMBERS];
    struct pf_slice rest = pf_slice_of(pf_env_get(envp, PF_JOB_VARIABLE)), item;
    for (size_t i = 0; i < NUMBERS; i++)
        if (!pf_slice_split(&rest, ":", &item) || pf_parse_uint(item, &numbers[i]) != 0)
            return;
    head_pid = numbers[HEAD_PID];
    mailbox_file =
        (struct pf_kept_fd){(int)numbers[MAILBOX_FD], numbers[MAILBOX_DEVICE], numbers[MAILBOX_INODE]};
    const char *path = (const char *)getauxval(AT_EXECFN);
    job.member = true;
    job.head = head_pid == (uint64_t)getpid();
    job.launched = job.head && path && pf_slice_is(rest, pf_fingerprint(path).text);
    job.head_rank = (int)numbers[HEAD_RANK_PLUS_1] - 1;
    job.head_started_ms = numbers[STARTED_MS];
    if (!job.head)
        close_kept(&mailbox_file);
}

const struct pf_job *pf_job(void)
{
    return &job;
}

void pf_job_after_fork_in_child(void)
{
    if (job.head)
        close_kept(&mailbox_file);
    job.head = job.launched = false;
    job.forks++;
    job.started_ms = pf_os_now_ms();
}

/* It looks before it opens, since the number may name a device by now. */
int pf_job_open_mailbox(void)
{
    char path[64];
    struct stat status;
    pf_format(path, sizeof path, "/proc/%" PRIu64 "/fd/%d", head_pid, mailbox_file.fd);
    bool is_there = job.member && stat(path, &status) == 0 && status.st_dev == mailbox_file.device &&
                    status.st_ino == mailbox_file.inode;
    return is_there ? open(path, O_RDWR | O_CLOEXEC) : -1;
}
