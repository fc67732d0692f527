#include "counters/perf_counter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(struct perf_event_attr *event, int tid)
{
    long fd = syscall(SYS_perf_event_open, event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

/* Headers before Linux 5.13 lack inherit_thread, so it is set by its bit position. */
static void set_inherit_thread(struct perf_event_attr *event, bool on)
{
    enum { PLACE = 35 };
    unsigned char *flags = (unsigned char *)&event->read_format + sizeof event->read_format;
    unsigned bit = 1U << (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 7 - PLACE % 8 : PLACE % 8);
    flags[PLACE / 8] = on ? flags[PLACE / 8] | bit : flags[PLACE / 8] & ~bit;
}

/* Retries without inherit_thread, which older kernels lack, and without exclude_guest, which some PMUs lack.
 */
static int open_with_fallbacks(struct perf_event_attr event, int tid, bool inherited)
{
    event.size = sizeof event;
    event.disabled = 0;
    event.inherit = inherited;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = -EINVAL;
    for (int attempt = 0; attempt < 4 && (fd == -EINVAL || fd == -EOPNOTSUPP); attempt++) {
        set_inherit_thread(&event, inherited && attempt < 2);
        event.exclude_guest = event.exclude_hv = attempt % 2 == 0;
        fd = open_event(&event, tid);
    }
    return fd;
}

size_t pf_perf_counter_budget(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 2 : 0;
}

/* With many threads, the descriptors that pf_os_keep_fd prefers run out. The upper half of the range is then
 * the next choice. */
static void move_up(struct pf_kept_fd *kept)
{
    int lowest = (int)pf_min(pf_perf_counter_budget(), 512);
    int higher = kept->fd < lowest ? fcntl(kept->fd, F_DUPFD_CLOEXEC, lowest) : -1;
    if (higher >= 0) {
        pf_os_close(kept->fd);
        kept->fd = higher;
    }
}

int pf_perf_counter_open(const struct perf_event_attr *event, int tid, bool inherited,
                         struct pf_perf_counter *out)
{
    int fd = open_with_fallbacks(*event, tid, inherited);
    if (fd < 0)
        return fd;
    int error = ioctl(fd, PERF_EVENT_IOC_ID, &out->id) == 0 ? pf_os_keep_fd(fd, &out->kept) : -errno;
    pf_os_close(fd);
    if (!error)
        move_up(&out->kept);
    return error;
}

static bool is_ours(const struct pf_perf_counter *counter)
{
    uint64_t id = 0;
    int fd = pf_os_kept_fd(&counter->kept);
    return fd >= 0 && ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 && id == counter->id;
}

int pf_perf_counter_read(const struct pf_perf_counter *counter, struct pf_perf_reading *out)
{
    return is_ours(counter) && syscall(SYS_read, counter->kept.fd, out, sizeof *out) == sizeof *out ? 0
                                                                                                    : -EBADF;
}

void pf_perf_counter_close(const struct pf_perf_counter *counter)
{
    if (is_ours(counter))
        pf_os_close(counter->kept.fd);
}

struct perf_event_attr pf_perf_generic_event(unsigned type, unsigned config)
{
    return (struct perf_event_attr){
        .type = type, .size = sizeof(struct perf_event_attr), .config = config, .exclude_kernel = 1};
}

int pf_perf_counter_probe(unsigned type, unsigned config)
{
    struct perf_event_attr event = pf_perf_generic_event(type, config);
    event.disabled = 1;
    int fd = open_event(&event, 0);
    if (fd >= 0)
        pf_os_close(fd);
    return fd < 0 ? fd : 0;
}
