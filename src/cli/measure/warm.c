#include "cli/measure/warm.h"

#include "os/cgroup.h"
#include "os/file.h"
#include "os/page_sizes.h"

#include <sys/mman.h>
#include <unistd.h>

size_t pf_warm_size(size_t peak_bytes)
{
    char field[64];
    size_t free_bytes;
    if (peak_bytes < 16 * PF_MIB || pf_os_read_field("/proc/meminfo", "MemFree", field, sizeof field) != 0 ||
        pf_parse_size(pf_slice_of(field), &free_bytes) != 0)
        return 0;
    struct pf_memory_limit cgroup;
    pf_os_memory_limit(&cgroup);
    /* Another variant may take more than those so far, and the kernel hands out only most of what was just
     * freed. */
    return pf_min(peak_bytes + peak_bytes / 2, pf_min(free_bytes, cgroup.room) / 2);
}

void pf_warm_and_exit(size_t bytes)
{
    /* If memory runs out after all, the kernel kills this process and no other. */
    pf_os_write_number(1000, "/proc/self/oom_score_adj");
    volatile char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED) {
        madvise((void *)memory, bytes, MADV_HUGEPAGE);
        for (size_t at = 0, step = pf_os_base_page_size(); at < bytes; at += step)
            memory[at] = 1;
    }
    _exit(0);
}
