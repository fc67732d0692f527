#include "os/vmstat.h"

#include "os/file.h"

struct wanted {
    const char *name;
    uint64_t count;
};

static bool find_count(const char *line, void *context)
{
    struct wanted *wanted = context;
    struct pf_slice rest = pf_slice_of(line), name;
    pf_slice_split(&rest, " ", &name);
    return !pf_slice_is(name, wanted->name) || pf_parse_uint(rest, &wanted->count) != 0;
}

uint64_t pf_os_vmstat(const char *name)
{
    struct wanted wanted = {name, 0};
    pf_os_each_line("/proc/vmstat", find_count, &wanted);
    return wanted.count;
}

/* Bit 1 is for memory tiering only. */
bool pf_os_numa_balancing(void)
{
    uint64_t modes = 0;
    return pf_os_read_number(&modes, "/proc/sys/kernel/numa_balancing") == 0 && modes & 1;
}
