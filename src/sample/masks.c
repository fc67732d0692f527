#include "sample/masks.h"

#include "base/text.h"
#include "os/file.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As pthread_getcpuclockid makes it. */
clockid_t pf_thread_clock(int tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

uint64_t pf_thread_cpu_ns(int tid)
{
    struct timespec spent;
    return clock_gettime(pf_thread_clock(tid), &spent) == 0
               ? (uint64_t)spent.tv_sec * 1000000000 + (uint64_t)spent.tv_nsec
               : 0;
}

struct status {
    uint64_t mask, sleeps;
};

static bool read_status(const char *line, void *context)
{
    static const char mask_key[] = "SigBlk:", sleeps_key[] = "voluntary_ctxt_switches:";
    struct status *status = context;
    if (strncmp(line, mask_key, sizeof mask_key - 1) == 0)
        status->mask = strtoull(line + sizeof mask_key - 1, NULL, 16);
    else if (strncmp(line, sleeps_key, sizeof sleeps_key - 1) == 0)
        status->sleeps = strtoull(line + sizeof sleeps_key - 1, NULL, 10);
    return true;
}

/* The system call that the thread sleeps in, or -1. */
static long current_call(int tid)
{
    char text[16];
    return pf_os_read(text, sizeof text, "/proc/self/task/%d/syscall", tid) > 0 &&
                   isdigit((unsigned char)*text)
               ? strtol(text, NULL, 10)
               : -1;
}

static bool may_change_mask(long call)
{
    /* Older headers lack these two, which have one number on every CPU. */
    enum { IO_URING_ENTER = 426, EPOLL_PWAIT2 = 441 };
    return call == SYS_rt_sigtimedwait || call == SYS_rt_sigsuspend || call == SYS_ppoll ||
           call == SYS_pselect6 || call == SYS_epoll_pwait || call == IO_URING_ENTER || call == EPOLL_PWAIT2;
}

/* The mask in /proc is the real one if the thread sleeps in an ordinary call, or has run without sleeping
 * since the last observation. */
static enum pf_mask_state look(int tid, int signal, struct pf_mask_observation *last)
{
    char path[64];
    struct status status = {.mask = UINT64_MAX};
    struct pf_mask_observation earlier = *last;
    uint64_t began_ns = pf_thread_cpu_ns(tid);
    long call = current_call(tid);
    pf_format(path, sizeof path, "/proc/self/task/%d/status", tid);
    pf_os_each_line(path, read_status, &status);
    *last = (struct pf_mask_observation){0};
    if ((status.mask >> (signal - 1) & 1) || may_change_mask(call))
        return PF_MASK_BLOCKED;
    *last = (struct pf_mask_observation){pf_thread_cpu_ns(tid), status.sleeps};
    bool sleeps = call >= 0 && last->cpu_ns == began_ns;
    bool runs = earlier.cpu_ns && began_ns > earlier.cpu_ns && status.sleeps == earlier.sleeps;
    return sleeps || runs ? PF_MASK_UNBLOCKED : PF_MASK_UNSURE;
}

enum pf_mask_state pf_mask_observe(int tid, int signal, struct pf_mask_observation *last)
{
    if (tid == syscall(SYS_gettid)) {
        uint64_t mask = 0;
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
        return mask >> (signal - 1) & 1 ? PF_MASK_BLOCKED : PF_MASK_UNBLOCKED;
    }
    enum pf_mask_state found = look(tid, signal, last);
    return found == PF_MASK_UNSURE ? look(tid, signal, last) : found;
}
