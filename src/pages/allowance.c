#include "pages/allowance.h"

#include "os/process.h"
#include "os/residency.h"
#include "os/worker.h"

#include <errno.h>

static unsigned cpu_count = 1, rank_count = 1;

static struct {
    atomic_bool has_limits;
    atomic_size_t resident;
    atomic_uint threads, processes;
    atomic_uint_least64_t limit, room;
} known;

/* The bound is 64 MiB, 4 MiB for each running thread, and a tenth. The runtime itself takes some 4 MiB, and
 * dense huge pages may use up a twelfth. Under a limit, all of it stays within 4% of the process's part. */
struct pf_allowance pf_allowance_for(size_t resident, unsigned running_threads,
                                     const struct pf_memory_limit *limit, unsigned sharers)
{
    struct pf_allowance allowance = {.credit = (36 + 3 * (size_t)running_threads) * PF_MIB,
                                     .waste = SIZE_MAX,
                                     .spare = 10 * PF_MIB + running_threads * PF_MIB / 2 + resident / 128};
    if (limit->limit == UINT64_MAX)
        return allowance;
    size_t room = limit->room / sharers, part = pf_min(resident + room, limit->limit);
    allowance.waste = part / 50;
    allowance.spare = pf_min(allowance.spare, part / 100);
    allowance.is_tight = room < 512 * PF_MIB;
    return allowance;
}

void pf_allowance_setup(unsigned cpus, unsigned local_ranks)
{
    cpu_count = (unsigned)pf_max(cpus, 1);
    rank_count = (unsigned)pf_max(local_ranks, 1);
}

static void read_limit(void)
{
    int saved = errno;
    struct pf_memory_limit limit;
    pf_os_memory_limit(&limit);
    known.limit = limit.limit;
    known.room = limit.room;
    known.processes = limit.processes;
    known.has_limits = true;
    errno = saved;
}

struct pf_allowance pf_allowance(size_t in_use)
{
    if (!known.has_limits)
        read_limit();
    struct pf_memory_limit limit = {.limit = known.limit, .room = known.room};
    return pf_allowance_for(pf_min(known.resident, in_use), (unsigned)pf_max(known.threads, 1), &limit,
                            (unsigned)pf_max(pf_min(known.processes, cpu_count), rank_count));
}

/* A thread counts as running by the CPU time that it takes. */
static void count_running_threads(uint64_t now)
{
    static uint64_t since_ns, cpu_before_ns;
    if (now - since_ns < 10 * PF_MS)
        return;
    uint64_t cpu = pf_os_process_cpu_ns() - pf_os_thread_cpu_ns(), spent = cpu - pf_min(cpu, cpu_before_ns);
    known.threads = since_ns ? (unsigned)pf_min(spent / (now - since_ns) + 1, cpu_count) : 1;
    since_ns = now;
    cpu_before_ns = cpu;
}

size_t pf_allowance_update(void)
{
    static uint64_t limit_read_ns;
    static size_t resident_then;
    uint64_t now = pf_os_now_ns();
    size_t resident = pf_os_anonymous_bytes();
    count_running_threads(now);
    /* Others under the same limit may grow at any time, and a limit may be set later. */
    bool has_moved = pf_max(resident, resident_then) - pf_min(resident, resident_then) > known.room / 16;
    uint64_t period = (known.limit == UINT64_MAX ? 10000 : 1000) * PF_MS;
    if (!limit_read_ns || has_moved || now - limit_read_ns > period) {
        if (limit_read_ns)
            read_limit();
        limit_read_ns = now;
        resident_then = resident;
    }
    known.resident = resident;
    return resident;
}
