#include "numa/nodes.h"

#include "numa/library.h"
#include "os/affinity.h"
#include "os/file.h"
#include "os/mempolicy.h"

#include <stdlib.h>
#include <string.h>

const char *pf_nodes_read(struct pf_nodes *out)
{
    char list[512];
    struct pf_cpuset online;
    struct pf_distances *distances = &out->distances;
    if (pf_os_read(list, sizeof list, "/sys/devices/system/node/online") <= 0 ||
        pf_cpuset_parse(pf_slice_of(list), &online) != 0)
        return "/sys does not list the nodes";
    if (pf_cpuset_count(&online) > PF_MAX_NODES)
        return "the machine has more than 64 nodes";
    *out = (struct pf_nodes){0};
    for (int number = -1; (number = pf_cpuset_next(&online, number)) >= 0;)
        out->numbers[distances->count++] = number;
    for (int user = 0; user < distances->count; user++)
        for (int memory = 0; memory < distances->count; memory++)
            distances->from[user][memory] =
                (uint8_t)pf_libnuma()->numa_distance(out->numbers[user], out->numbers[memory]);
    pf_nodes_refresh(out);
    return NULL;
}

void pf_nodes_refresh(struct pf_nodes *nodes)
{
    struct pf_cpuset usable;
    if (pf_os_compute_nodes(&usable) != 0)
        return;
    nodes->distances.allowed = 0;
    for (int index = 0; index < nodes->distances.count; index++)
        nodes->distances.allowed |= (uint64_t)pf_cpuset_has(&usable, (unsigned)nodes->numbers[index])
                                    << index;
}

int pf_nodes_index(const struct pf_nodes *nodes, int number)
{
    for (int index = 0; index < nodes->distances.count; index++)
        if (nodes->numbers[index] == number)
            return index;
    return PF_NO_NODE;
}

int pf_nodes_of_cpu(struct pf_nodes *nodes, int cpu)
{
    if (cpu < 0 || cpu >= PF_MAX_CPUS)
        return PF_NO_NODE;
    if (!nodes->of_cpu[cpu]) {
        struct pf_cpuset one = {0};
        pf_cpuset_add(&one, (unsigned)cpu);
        nodes->of_cpu[cpu] = (int8_t)(pf_nodes_index(nodes, pf_os_node_of(&one)) + 1);
    }
    return nodes->of_cpu[cpu] - 1;
}

struct memory {
    size_t total, spare;
};

static size_t bytes_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    return found ? strtoul(found + strlen(key), NULL, 10) * PF_KIB : 0;
}

/* "Node 0 MemFree:  1024 kB". Inactive page cache counts as free. */
static bool add_line(const char *line, void *context)
{
    struct memory *memory = context;
    memory->total += bytes_after(line, " MemTotal:");
    memory->spare += bytes_after(line, " MemFree:") + bytes_after(line, " Inactive(file):");
    return true;
}

/* The margin covers the kernel's watermarks. */
size_t pf_nodes_room(const struct pf_nodes *nodes, int index)
{
    char path[64];
    struct memory memory = {0};
    pf_format(path, sizeof path, "/sys/devices/system/node/node%d/meminfo", nodes->numbers[index]);
    if (pf_os_each_line(path, add_line, &memory) != 0)
        return SIZE_MAX;
    return memory.spare - pf_min(memory.spare, 32 * PF_MIB + memory.total / 64);
}
