#include "results/savings.h"

#include "os/page_sizes.h"
#include "os/process.h"
#include "os/vm.h"

#include <string.h>
#include <sys/mman.h>

/* The CPU time of a first touch, less that of clearing the page, which a large page needs as well. The least
 * of a few rounds leaves interruptions out. Returns 0 if it cannot be measured. */
static uint64_t measure_fault_ns(void)
{
    enum { ROUNDS = 3, PAGES = 48 };
    size_t page = pf_os_base_page_size(), size = PAGES * page;
    char *start = pf_vm_map_table(size);
    if (!start)
        return 0;
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t before = pf_os_thread_cpu_ns();
        for (size_t at = 0; at < size; at += page)
            ((volatile char *)start)[at] = 1;
        uint64_t touched = pf_os_thread_cpu_ns();
        for (size_t at = 0; at < size; at += page)
            memset(start + at, 0, page);
        uint64_t faulting = touched - before, clearing = pf_os_thread_cpu_ns() - touched;
        least = pf_min(least, faulting - pf_min(faulting, clearing));
        pf_vm_advise(start, size, MADV_DONTNEED);
    }
    pf_vm_unmap(start, size);
    return least / PAGES;
}

/* On base pages, each page in use at the peak would have taken a fault. Large pages that were collapsed took
 * theirs all the same, and those are among `page_faults`. */
void pf_estimate_savings(struct pf_report *report, uint64_t page_faults)
{
    enum { NOTABLE_FAULTS = 4096 };
    uint64_t large = 0, unused = 0, page = pf_os_base_page_size();
    bool at_most = false;
    for (const struct pf_report_region *region = report->regions;
         region < report->regions + report->region_count; region++) {
        large += pf_report_large_bytes(region);
        unused += region->excess_bytes;
        at_most |= !region->has_use && pf_report_large_bytes(region);
    }
    uint64_t used = report->memory.anonymous_bytes - pf_min(report->memory.anonymous_bytes, unused);
    uint64_t avoided = pf_min(used / page - pf_min(used / page, page_faults), large / page);
    uint64_t fault_ns = avoided >= NOTABLE_FAULTS ? measure_fault_ns() : 0;
    if (fault_ns)
        report->saved =
            (struct pf_report_savings){true, at_most, avoided, fault_ns, avoided * fault_ns / 1000000};
}
