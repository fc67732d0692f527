#include "os/mempolicy.h"

#include "os/file.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_NODES 1024UL

/* Containers often refuse the system call, but still show the cpuset. */
static int allowed_nodes(struct pf_cpuset *out)
{
    char list[512];
    int error = pf_os_read_field("/proc/thread-self/status", "Mems_allowed_list", list, sizeof list);
    return error ? error : pf_cpuset_parse(pf_slice_of(list), out);
}

int pf_os_usable_nodes(struct pf_cpuset *out)
{
    *out = (struct pf_cpuset){0};
    if (syscall(SYS_get_mempolicy, NULL, out->words, MAX_NODES, NULL, (long)MPOL_F_MEMS_ALLOWED) != 0)
        return allowed_nodes(out);
    struct pf_cpuset bound = {0};
    int mode = 0;
    if (syscall(SYS_get_mempolicy, &mode, bound.words, MAX_NODES, NULL, 0L) == 0 &&
        (mode & 0xff) == MPOL_BIND)
        pf_cpuset_and(out, &bound);
    return 0;
}

int pf_os_compute_nodes(struct pf_cpuset *out)
{
    char list[512];
    struct pf_cpuset with_cpus;
    int error = pf_os_usable_nodes(out);
    if (!error && pf_os_read(list, sizeof list, "/sys/devices/system/node/has_cpu") > 0 &&
        pf_cpuset_parse(pf_slice_trim(pf_slice_of(list)), &with_cpus) == 0 &&
        pf_cpuset_common(out, &with_cpus))
        pf_cpuset_and(out, &with_cpus);
    return error;
}

int pf_os_set_policy(void *start, size_t size, int mode, const struct pf_cpuset *nodes, unsigned flags)
{
    return syscall(SYS_mbind, start, size, (long)mode, nodes->words, MAX_NODES + 1, (long)flags) ? -errno : 0;
}

int pf_os_policy_at(const void *address)
{
    int mode = -1;
    return syscall(SYS_get_mempolicy, &mode, NULL, 0L, address, (long)MPOL_F_ADDR) ? -1 : mode;
}

int pf_os_prefer_node(void *start, size_t size, unsigned node)
{
    struct pf_cpuset nodes = {0};
    if (node >= MAX_NODES)
        return -EINVAL;
    pf_cpuset_add(&nodes, node);
    return pf_os_set_policy(start, size, MPOL_PREFERRED, &nodes, 0);
}

int pf_os_node_of_page(const void *address)
{
    int node = -1;
    return syscall(SYS_get_mempolicy, &node, NULL, 0L, address, (long)(MPOL_F_NODE | MPOL_F_ADDR)) ? -1
                                                                                                   : node;
}

bool pf_os_has_several_nodes(void)
{
    struct pf_cpuset usable;
    return pf_os_usable_nodes(&usable) == 0 && pf_cpuset_count(&usable) > 1;
}

unsigned pf_os_current_node(void)
{
    unsigned node = 0;
    syscall(SYS_getcpu, NULL, &node, NULL);
    return node;
}
