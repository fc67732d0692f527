#include "bind/sharing.h"

#include "os/affinity.h"
#include "os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ENVIRONMENT_BYTES = 512 * PF_KIB, MAX_VARIABLES = 256, MAX_ANCESTORS = 32 };
enum { LOOKS = 6, FIRST_PAUSE_NS = 5 * 1000 * 1000 };

/* In rising order of weight: a wrapper script may have a wider mask than the program that it starts. */
enum verdict { UNSEEN, SAME_MASK, OTHER_MASK };

struct search {
    const struct pf_rank *rank;
    const struct pf_cpuset *mask;
    int launcher;
    char environment[ENVIRONMENT_BYTES];
    unsigned char verdicts[]; /* by local rank */
};

/* The local rank that a process has in a job shaped like ours, or -1. */
static int local_rank_of(struct search *search, int pid)
{
    char *text = search->environment, *variables[MAX_VARIABLES + 1];
    int length = pf_os_read(text, sizeof search->environment, "/proc/%d/environ", pid);
    size_t count = 0;
    for (int at = 0; at < length && count < MAX_VARIABLES; at += (int)strlen(text + at) + 1)
        if (pf_rank_is_variable(text + at))
            variables[count++] = text + at;
    variables[count] = NULL;
    struct pf_rank found;
    pf_rank_read(variables, &found);
    bool alike = found.size == search->rank->size && found.local_size == search->rank->local_size;
    return alike ? found.local_rank : -1;
}

/* The nearest ancestor that is not part of this rank. */
static int find_launcher(struct search *search)
{
    int pid = getppid();
    for (int i = 0; i < MAX_ANCESTORS && pid > 0 && local_rank_of(search, pid) == search->rank->local_rank;
         i++)
        pid = pf_os_parent(pid);
    return pid;
}

static bool descends_from(int pid, int ancestor)
{
    for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++) {
        pid = pf_os_parent(pid);
        if (pid == ancestor)
            return true;
    }
    return false;
}

/* A rank that has pinned its first thread by now shows a part of the mask that it was given. */
static bool judge_process(const char *entry, void *context)
{
    struct search *search = context;
    uint64_t pid = 0;
    if (pf_parse_uint(pf_slice_of(entry), &pid) != 0 || !descends_from((int)pid, search->launcher))
        return true;
    struct pf_cpuset theirs;
    int peer = local_rank_of(search, (int)pid);
    if (peer < 0 || peer == search->rank->local_rank || pf_os_get_affinity((int)pid, &theirs) != 0)
        return true;
    unsigned common = pf_cpuset_common(&theirs, search->mask);
    enum verdict verdict = !common ? OTHER_MASK : common == pf_cpuset_count(&theirs) ? SAME_MASK : UNSEEN;
    if (verdict > search->verdicts[peer])
        search->verdicts[peer] = verdict;
    return true;
}

/* Returns false if some rank was not found. */
static bool look_at_peers(struct search *search, struct pf_sharing *out)
{
    search->verdicts[search->rank->local_rank] = SAME_MASK;
    for (int look = 0; look < LOOKS; look++) {
        if (look) /* raw, since a parallel region is no cancellation point */
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = (long)FIRST_PAUSE_NS << (look - 1)}, NULL);
        pf_os_each_entry("/proc", judge_process, search);
        if (!memchr(search->verdicts, UNSEEN, (size_t)search->rank->local_size))
            break;
    }
    *out = (struct pf_sharing){0, 0};
    for (int peer = 0; peer < search->rank->local_size; peer++) {
        out->index += search->verdicts[peer] == SAME_MASK && peer < search->rank->local_rank;
        out->count += search->verdicts[peer] == SAME_MASK;
    }
    return !memchr(search->verdicts, UNSEEN, (size_t)search->rank->local_size);
}

static struct pf_sharing find(struct search *search)
{
    const struct pf_rank *rank = search->rank;
    struct pf_sharing found = {(unsigned)rank->local_rank, (unsigned)rank->local_size};
    struct pf_cpuset offered;
    search->launcher = find_launcher(search);
    /* A container may hide the launcher. */
    bool visible = search->launcher > 0 && pf_os_get_affinity(search->launcher, &offered) == 0;
    size_t offered_count = visible ? pf_cpuset_count(&offered) : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    size_t own_count = pf_cpuset_count(search->mask);
    if (visible ? pf_cpuset_equal(&offered, search->mask) : own_count >= offered_count)
        return found;
    if (visible && look_at_peers(search, &found))
        return found;
    /* A launcher that binds gives each rank its own CPUs when it has enough. */
    bool is_own = own_count * (size_t)rank->local_size <= offered_count && (!visible || found.count == 1);
    return (struct pf_sharing){0, is_own};
}

struct pf_sharing pf_sharing_find(const struct pf_rank *rank, const struct pf_cpuset *mask)
{
    if (rank->local_size == 1 || pf_cpuset_count(mask) == 1)
        return (struct pf_sharing){0, !rank->has_unknown_peers || pf_cpuset_count(mask) == 1};
    int saved = errno;
    struct pf_sharing found = {0, 0};
    struct search *search = malloc(sizeof *search + (size_t)rank->local_size);
    if (search) {
        search->rank = rank;
        search->mask = mask;
        memset(search->verdicts, UNSEEN, (size_t)rank->local_size);
        found = find(search);
    }
    free(search);
    errno = saved;
    return found;
}
