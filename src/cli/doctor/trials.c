#include "base/text.h"
#include "bind/topology.h"
#include "cli/doctor/machine.h"
#include "counters/papi.h"
#include "numa/library.h"
#include "os/hugetlbfs.h"
#include "sample/debug_info.h"
#include "sample/decoder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The kernel's numbers, which older C libraries lack. */
enum { ADVICE_POPULATE_WRITE = 23, ADVICE_COLLAPSE = 25 };

/* The kernel checks the advice before it sees that the range is empty. This finds backports too. */
static bool knows_advice(int advice)
{
    return madvise(NULL, 0, advice) == 0;
}

static void try_kernel(struct pf_doctor_kernel *out)
{
    struct utsname name = {0};
    uname(&name);
    pf_format(out->release, sizeof out->release, "%s", name.release);
    pf_format(out->architecture, sizeof out->architecture, "%s", name.machine);
    out->collapse = knows_advice(ADVICE_COLLAPSE);
    out->populate = knows_advice(ADVICE_POPULATE_WRITE);
    out->moves_hugetlb = pf_os_kernel_at_least(5, 16);
    out->read_before_write = pf_os_kernel_at_least(6, 13);
}

/* Returns whether hwloc loads. */
static bool try_topology(struct pf_doctor_topology *out)
{
    struct pf_topology *topology;
    int error = pf_topology_load(&topology);
    if (error) {
        out->trouble = pf_topology_trouble(error);
        return error != -ENOTSUP;
    }
    if (topology->count) {
        const unsigned *last = topology->cpus[topology->count - 1].group;
        *out = (struct pf_doctor_topology){.packages = last[PF_LEVEL_PACKAGE] + 1,
                                           .nodes = last[PF_LEVEL_NODE] + 1,
                                           .cores = last[PF_LEVEL_CORE] + 1,
                                           .cpus = (unsigned)topology->count};
    }
    free(topology);
    return true;
}

/* Faults in more base pages than any TLB holds. */
static void walk_memory(size_t page_size)
{
    size_t size = pf_min(8192 * page_size, 64 * PF_MIB);
    volatile char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return;
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (int pass = 0; pass < 4; pass++)
        for (size_t at = 0; at < size; at += page_size)
            pages[at] = 1;
    munmap((void *)pages, size);
}

static void try_counters(size_t page_size, struct pf_counts *out)
{
    struct pf_counts before;
    pf_counters_start();
    pf_counters_read(false, &before);
    walk_memory(page_size);
    pf_counters_read(false, out);
    for (int event = 0; event < PF_BASIC_EVENTS; event++)
        out->of[event].value -= pf_min(before.of[event].value, out->of[event].value);
}

/* Without a reservation, the segment takes no page from the pool. */
static bool is_hugetlb_shm_denied(size_t page_size)
{
    int segment = shmget(IPC_PRIVATE, page_size, SHM_HUGETLB | SHM_NORESERVE | 0600);
    if (segment < 0)
        return errno == EPERM;
    shmctl(segment, IPC_RMID, NULL);
    return false;
}

void pf_doctor_run_trials(const struct pf_page_sizes *sizes, struct pf_doctor_trials *out)
{
    *out = (struct pf_doctor_trials){.user = geteuid(), .group = getegid()};
    try_kernel(&out->kernel);
    bool has_hwloc = try_topology(&out->topology);
    /* No mount has pages of size 0, so this only loads the library. */
    bool has_hugetlbfs = pf_os_hugetlbfs_open(0) != -ELIBACC;
    try_counters(sizes->base, &out->counts);
    out->hugetlb_shm_denied = sizes->default_hugetlb && is_hugetlb_shm_denied(sizes->default_hugetlb);

    const struct pf_doctor_library libraries[PF_DOCTOR_LIBRARY_COUNT] = {
        [PF_DOCTOR_HWLOC] = {"hwloc", "libhwloc15", "threads are not bound", false, has_hwloc},
        [PF_DOCTOR_PAPI] = {"PAPI", "libpapi-dev", "only the kernel's generic events are counted", false,
                            pf_papi_loads()},
        /* This command is linked with it, and has started. */
        [PF_DOCTOR_JANSSON] = {"jansson", "libjansson4", "no JSON report is written", true, true},
        [PF_DOCTOR_HUGETLBFS] = {"libhugetlbfs", "libhugetlbfs0", "no hugetlbfs mount is used", true,
                                 has_hugetlbfs},
        [PF_DOCTOR_CAPSTONE] = {"Capstone", "libcapstone-dev",
                                "profiles name no arrays, and no pages migrate", true, pf_decoder_loads()},
        [PF_DOCTOR_LIBNUMA] = {"libnuma", "libnuma1", "--place and --migrate do nothing", true,
                               pf_libnuma_loads()},
        [PF_DOCTOR_LIBDW] = {"libdw", "libdw1", "profiles have no source lines", true,
                             !pf_debug_info_trouble()},
    };
    memcpy(out->libraries, libraries, sizeof libraries);
}
