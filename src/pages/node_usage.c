#include "pages/node_usage.h"

#include "os/file.h"
#include "pages/registry.h"

#include <stdlib.h>
#include <string.h>

struct node_usage {
    uint64_t total, bytes[PF_USAGE_MAX_NODES];
};

static bool enabled;
static struct node_usage peak;
static uint64_t most;

/* "7f0000000000 default anon=3 dirty=3 N0=1 N1=2 kernelpagesize_kB=4" */
static bool count_mapping(const char *line, void *context)
{
    static const char size_key[] = " kernelpagesize_kB=";
    struct node_usage *usage = context;
    struct pf_range range;
    const char *size = strstr(line, size_key);
    if (!size || !pf_registry_find((void *)strtoul(line, NULL, 16), &range) ||
        (range.region != PF_REGION_HEAP && range.region != PF_REGION_BSS))
        return true;
    uint64_t page_size = strtoul(size + sizeof size_key - 1, NULL, 10) * PF_KIB;
    for (const char *at = line; (at = strstr(at, " N")); at++) {
        char *equals;
        unsigned long node = strtoul(at + 2, &equals, 10);
        if (*equals == '=' && node < PF_USAGE_MAX_NODES) {
            uint64_t bytes = strtoul(equals + 1, NULL, 10) * page_size;
            usage->bytes[node] += bytes;
            usage->total += bytes;
        }
    }
    return true;
}

/* Of two counts of about one size, the later wins: pages may have moved since. */
void pf_node_usage_measure(void)
{
    struct node_usage now = {0};
    if (!enabled || pf_os_each_line("/proc/thread-self/numa_maps", count_mapping, &now) != 0)
        return;
    most = pf_max(most, now.total);
    if (now.total >= most - most / 32)
        peak = now;
}

void pf_node_usage_enable(void)
{
    enabled = true;
}

const uint64_t *pf_node_usage_peak(void)
{
    return peak.bytes;
}

void pf_node_usage_reset(void)
{
    if (most)
        peak = (struct node_usage){0};
    most = 0;
}
