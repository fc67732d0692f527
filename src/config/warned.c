/* Under a bare preload the processes of a job have no common ancestor that could tell them what has been
 * said. So each user has a small table of recent warnings in the temporary folder. */
#include "config/warned.h"

#include "config/batch_job.h"
#include "config/rank.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOTS = 512 };

/* Outside a batch system, a job is the processes that share a standard error and a process group. For the
 * site's and other tools' mistakes, which the user did not just type, it is the whole login. */
static void name_job(const struct pf_reading *reading, const struct stat *stream, struct pf_text *out)
{
    char batch_job[PF_BATCH_JOB_MAX];
    pf_batch_job_read(reading->envp, batch_job);
    struct stat site = {0};
    stat(reading->site_file, &site);
    pf_text_add(out, "%" PRIu64 ".%" PRIu64 " ", (uint64_t)site.st_ctim.tv_sec,
                (uint64_t)site.st_ctim.tv_nsec);
    if (batch_job[0] && reading->is_others)
        pf_text_add(out, "%s", batch_job);
    else
        pf_text_add(out, "%d %" PRIu64 " %" PRIu64, (int)(reading->is_others ? getsid(0) : getpgrp()),
                    (uint64_t)stream->st_dev, (uint64_t)stream->st_ino);
}

/* Enters `key`, and returns whether it was there before. */
static bool enter(char *const *envp, uint32_t key)
{
    char path[PF_CONFIG_PATH_MAX];
    const char *folder = pf_env_get(envp, "TMPDIR");
    pf_format(path, sizeof path, "%s/pagefit-warned-%u", folder && folder[0] == '/' ? folder : "/tmp",
              (unsigned)geteuid());
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    struct stat file;
    uint32_t before = ~key;
    off_t at = (off_t)(key % SLOTS * sizeof key);
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() && file.st_nlink == 1) {
        /* A stopped holder must not stop others, and a race costs only a second warning. */
        for (int tries = 0; tries < 20 && flock(fd, LOCK_EX | LOCK_NB) != 0; tries++)
            usleep(500);
        if ((pread(fd, &before, sizeof before, at) != sizeof before || before != key) &&
            lseek(fd, at, SEEK_SET) == at)
            pf_write_all(fd, &key, sizeof key);
    }
    close(fd);
    return before == key;
}

static bool is_discarded(const struct stat *stream)
{
    struct stat null;
    return S_ISCHR(stream->st_mode) && stat("/dev/null", &null) == 0 && null.st_rdev == stream->st_rdev;
}

bool pf_warning_is_due(const struct pf_reading *reading, const char *message)
{
    const char *list = pf_env_get(reading->envp, PF_WARNED_VARIABLE);
    struct pf_rank rank;
    pf_rank_read(reading->envp, &rank);
    if ((list && strstr(list, pf_fingerprint(message).text)) || rank.rank > 0)
        return false;
    struct stat stream;
    if (fstat(STDERR_FILENO, &stream) != 0 || is_discarded(&stream))
        return true;
    char words[1024];
    struct pf_text text = PF_TEXT(words);
    name_job(reading, &stream, &text);
    pf_text_add(&text, " %s", message);
    /* A file that has been emptied has lost the warning. */
    return !enter(reading->envp, pf_hash_text(words)) || (S_ISREG(stream.st_mode) && !stream.st_size);
}
