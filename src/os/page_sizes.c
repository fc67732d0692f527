#include "os/page_sizes.h"

#include "base/text.h"
#include "os/file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#define POOL_FOLDER "/sys/kernel/mm/hugepages"

size_t pf_os_base_page_size(void)
{
    static atomic_size_t known;
    size_t size = atomic_load_explicit(&known, memory_order_relaxed);
    if (!size)
        known = size = getauxval(AT_PAGESZ);
    return size;
}

struct size_list {
    size_t count;
    size_t sizes[PF_MAX_PAGE_SIZES];
};

/* Adds the size in a name such as "hugepages-2048kB", keeping the largest first. */
static bool add_size(const char *name, void *context)
{
    static const char prefix[] = "hugepages-";
    struct size_list *list = context;
    size_t size;
    if (strncmp(name, prefix, sizeof prefix - 1) != 0 ||
        pf_parse_size(pf_slice_of(name + sizeof prefix - 1), &size))
        return true;
    size_t at = list->count++;
    for (; at && list->sizes[at - 1] < size; at--)
        list->sizes[at] = list->sizes[at - 1];
    list->sizes[at] = size;
    return list->count < PF_MAX_PAGE_SIZES;
}

static enum pf_thp_mode thp_mode(const char *choices, enum pf_thp_mode inherited)
{
    if (strstr(choices, "[inherit]"))
        return inherited;
    if (strstr(choices, "[always]"))
        return PF_THP_ALWAYS;
    return strstr(choices, "[madvise]") ? PF_THP_MADVISE : PF_THP_NEVER;
}

/* From Linux 6.11 each size has its own shmem_enabled, which only a global "deny" overrides. */
static bool has_shmem_thp(size_t pmd)
{
    char global[96], own[96];
    if (pf_os_read(global, sizeof global, PF_THP_FOLDER "/shmem_enabled") <= 0 || strstr(global, "[deny]"))
        return false;
    bool inherits =
        pf_os_read(own, sizeof own, PF_THP_FOLDER "/hugepages-%zukB/shmem_enabled", pmd / PF_KIB) <= 0 ||
        strstr(own, "[inherit]");
    return !strstr(inherits ? global : own, "[never]");
}

static void read_thp(struct pf_page_sizes *out)
{
    char choices[96];
    uint64_t pmd;
    if (pf_os_read_number(&pmd, PF_THP_FOLDER "/hpage_pmd_size") != 0)
        return;
    out->pmd = pmd;
    out->thp_disabled = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1;
    out->shmem_thp = has_shmem_thp(pmd);
    pf_os_read(choices, sizeof choices, PF_THP_FOLDER "/enabled");
    enum pf_thp_mode global = thp_mode(choices, PF_THP_NEVER);

    struct size_list list = {0};
    pf_os_each_entry(PF_THP_FOLDER, add_size, &list);
    for (size_t i = 0; i < list.count; i++) {
        size_t size = list.sizes[i];
        /* Some sizes exist for shared memory only, and have no such file. */
        if (pf_os_read(choices, sizeof choices, PF_THP_FOLDER "/hugepages-%zukB/enabled", size / PF_KIB) > 0)
            out->thp[out->thp_count++] = (struct pf_thp_size){size, thp_mode(choices, global), true};
    }
    if (!out->thp_count)
        out->thp[out->thp_count++] = (struct pf_thp_size){out->pmd, global, false};
}

void pf_os_page_sizes(struct pf_page_sizes *out)
{
    *out = (struct pf_page_sizes){.base = pf_os_base_page_size()};
    read_thp(out);

    struct size_list list = {0};
    pf_os_each_entry(POOL_FOLDER, add_size, &list);
    out->hugetlb_count = list.count;
    memcpy(out->hugetlb, list.sizes, sizeof out->hugetlb);

    char value[64];
    if (pf_os_read_field("/proc/meminfo", "Hugepagesize", value, sizeof value) == 0)
        pf_parse_size(pf_slice_of(value), &out->default_hugetlb);
#ifdef __powerpc64__
    out->sliced =
        pf_os_read_field("/proc/cpuinfo", "MMU\t\t", value, sizeof value) || strcmp(value, "Radix") != 0;
#endif
}

const struct pf_thp_size *pf_os_find_thp(const struct pf_page_sizes *sizes, size_t size)
{
    for (size_t i = 0; i < sizes->thp_count; i++)
        if (sizes->thp[i].size == size)
            return &sizes->thp[i];
    return NULL;
}

bool pf_os_has_hugetlb(const struct pf_page_sizes *sizes, size_t size)
{
    for (size_t i = 0; i < sizes->hugetlb_count; i++)
        if (sizes->hugetlb[i] == size)
            return true;
    return false;
}

void pf_os_pool_folder(size_t page_size, int node, char *buffer, size_t capacity)
{
    if (node == PF_ALL_NODES)
        pf_format(buffer, capacity, POOL_FOLDER "/hugepages-%zukB", page_size / PF_KIB);
    else
        pf_format(buffer, capacity, "/sys/devices/system/node/node%d/hugepages/hugepages-%zukB", node,
                  page_size / PF_KIB);
}

int pf_os_pool(size_t page_size, int node, struct pf_pool *out)
{
    char folder[96];
    pf_os_pool_folder(page_size, node, folder, sizeof folder);
    *out = (struct pf_pool){0};
    int error = pf_os_read_number(&out->total, "%s/nr_hugepages", folder);
    if (error)
        return error;
    pf_os_read_number(&out->surplus, "%s/surplus_hugepages", folder);
    pf_os_read_number(&out->reserved, "%s/resv_hugepages", folder);
    pf_os_read_number(&out->overcommit, "%s/nr_overcommit_hugepages", folder);
    return pf_os_read_number(&out->free, "%s/free_hugepages", folder);
}

uint64_t pf_pool_available(const struct pf_pool *pool)
{
    uint64_t unreserved = pf_pool_unreserved(pool);
    uint64_t on_demand = pool->overcommit - pf_min(pool->surplus, pool->overcommit);
    return unreserved + pf_min(on_demand, UINT64_MAX - unreserved);
}

bool pf_os_kernel_at_least(unsigned major, unsigned minor)
{
    struct utsname name;
    if (uname(&name) != 0)
        return false;
    char *rest;
    unsigned long running = strtoul(name.release, &rest, 10);
    return running != major ? running > major : *rest == '.' && strtoul(rest + 1, NULL, 10) >= minor;
}
